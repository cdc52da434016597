// A test with a bug of its own: it writes to an address that it never allocated.
#include <cstdio>

__global__ void stray(int *nowhere)
{
    *nowhere = 1;
}

int main()
{
    stray<<<1, 1>>>(nullptr);
    cudaError_t error = cudaDeviceSynchronize();
    std::puts(cudaGetErrorString(error));
    return error != cudaSuccess;
}
