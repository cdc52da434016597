#include <math.h>

#include "block_reduce.cuh"

// The softmax of each row: a block for each, with the row's exponentials in dynamic shared memory.
template <typename T>
__global__ void softmax(const T *x, T *y, int columns)
{
    extern __shared__ float exponentials[];
    x += blockIdx.x * columns;
    y += blockIdx.x * columns;

    // Taking the largest value off first keeps expf from overflowing.
    float largest = -INFINITY;
    for (int i = threadIdx.x; i < columns; i += blockDim.x)
        largest = fmaxf(largest, float(x[i]));
    largest = block_max(largest);

    float total = 0;
    for (int i = threadIdx.x; i < columns; i += blockDim.x)
        total += exponentials[i] = expf(float(x[i]) - largest);
    total = block_sum(total);

    for (int i = threadIdx.x; i < columns; i += blockDim.x)
        y[i] = T(exponentials[i] / total);
}
