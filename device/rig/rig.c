#include "device/rig/rig.h"

const char *const rig_kernel_names[] = {
    [RIG_SWEEP] = "rig_sweep", [RIG_MIX] = "rig_mix", [RIG_TENSOR] = "rig_tensor", NULL};

const char rig_source[] = {
#include "device/rig/kernels.h.bytes"
};
