// device/hip/api.h beside ROCm's headers.
#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include "device/hip/api.h"
#include "tests/device/vendor_compare.hpp"

CONSTANT(HIP_OK, hipSuccess);
CONSTANT(HIP_NO_DEVICE, hipErrorNoDevice);
CONSTANT(HIPRTC_OK, HIPRTC_SUCCESS);
