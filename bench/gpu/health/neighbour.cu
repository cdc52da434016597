// Keeps the device busy, and takes and gives back 40% of its memory, until its input ends.
// It exits with 1 if it is ever refused.
#include <cstdio>
#include <poll.h>

__global__ void churn(float *values, size_t count)
{
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        values[i] = sinf(values[i]) + 1;
}

int main()
{
    size_t left, total;
    if (cudaMemGetInfo(&left, &total))
        return 1;
    std::puts("ready");
    std::fflush(stdout);
    for (pollfd input = {0, POLLIN}; poll(&input, 1, 0) == 0;) {
        float *values;
        if (cudaMalloc(&values, total / 10 * 4))
            return 1;
        for (int i = 0; i < 4; i++)
            churn<<<1024, 256>>>(values, total / 10);
        if (cudaDeviceSynchronize() || cudaFree(values))
            return 1;
    }
}
