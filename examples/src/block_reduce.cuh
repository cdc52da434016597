#pragma once

// Combines one value from each thread of a block, and gives every thread the result.
// The block's size must be a multiple of the warp's.
template <typename Combine>
__device__ float block_reduce(float value, Combine combine)
{
    __shared__ float of_warp[32];

    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(0xffffffff, value, distance));
    if (threadIdx.x % warpSize == 0)
        of_warp[threadIdx.x / warpSize] = value;
    __syncthreads();

    value = of_warp[0];
    for (int warp = 1; warp < blockDim.x / warpSize; warp++)
        value = combine(value, of_warp[warp]);
    __syncthreads(); // before a later call writes to of_warp again
    return value;
}

__device__ inline float block_sum(float value)
{
    return block_reduce(value, [](float a, float b) { return a + b; });
}

__device__ inline float block_max(float value)
{
    return block_reduce(value, [](float a, float b) { return fmaxf(a, b); });
}
