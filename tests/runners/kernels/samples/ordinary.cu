// What kernels that were written for nvcc take for granted.
#include <assert.h>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <stdlib.h>

constexpr float LEAST = -INFINITY;

template <typename T>
__global__ void __launch_bounds__(64) from_c(T *__restrict__ out)
{
    __shared__ __align__(16) uint tile[4];
    assert(out != NULL);
    tile[0] = __shfl_sync(0xffffffff, UINT8_MAX, 0);
    *out = tile[0] + (INT64_MAX > FLT_MAX) + std::sqrt(4.0f) + fmaxf(LEAST, M_PI_2 < 2);
}

#ifndef __HIPCC_RTC__
#include <algorithm>
#include <limits>
#include <type_traits>

template <typename T>
__global__ void from_cxx(T *out)
{
    __shared__ alignas(16) half2 pair;
    static_assert(std::is_same_v<T, float>);
    pair = -__h2div(half2(half(6), half(1)), __float2half2_rn(2));
    half low = __low2half(pair);
    *out = std::max(T(++low), std::numeric_limits<T>::lowest());
}
#endif

#ifndef __CUDACC_RTC__
void launch(float *out)
{
    from_c<<<1, 1>>>(out);
}
#endif
