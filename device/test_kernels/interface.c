#include "device/test_kernels/interface.h"

const char *const test_kernel_names[] = {[TEST_KERNEL_SWEEP] = "rig_sweep",
                                         [TEST_KERNEL_MIX] = "rig_mix",
                                         [TEST_KERNEL_TENSOR] = "rig_tensor",
                                         NULL};

const char test_kernel_source[] = {
#include "device/test_kernels/kernels.h.bytes"
};
