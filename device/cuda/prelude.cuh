// Comes before each kernel source under NVRTC: what nvcc would have taken from the C library.
#pragma once

#include <gridci/signature.h>

#define GRIDCI_EXPORT(index, ...)                                                                  \
    extern "C" {                                                                                   \
    __device__ gridci_signature gridci_signature_##index = GRIDCI_SIGNATURE(__VA_ARGS__);          \
    }

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef long long intptr_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
typedef unsigned long long uintptr_t;

namespace std
{
using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::intptr_t, ::size_t;
using ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t, ::uintptr_t;
} // namespace std

// The toolkit's <cuda/std/...> headers define some of these macros again.
#pragma nv_diag_suppress 47
#include <gridci/c_library.cuh>
