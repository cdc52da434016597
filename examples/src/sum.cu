#include "block_reduce.cuh"

// Adds the sum of x to *total, which is a float whatever the elements are.
template <typename T>
__global__ void sum(const T *x, float *total, int n)
{
    float partial = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        partial += float(x[i]);

    partial = block_sum(partial);
    if (threadIdx.x == 0)
        atomicAdd(total, partial);
}
