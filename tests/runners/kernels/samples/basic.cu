#include <stdint.h>

#ifndef FACTOR
#define FACTOR 2
#endif

__global__ void scale(const float *x, float *y, int n)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        y[i] = FACTOR * x[i];
}

__global__ void copy_bytes(const unsigned char *from, unsigned char *to, int size)
{
    for (int i = threadIdx.x; i < size; i += blockDim.x)
        to[i] = from[i];
}

__global__ void store(float *y, int index, float value)
{
    y[index] = value;
}

__global__ void load(const float *x, int index, float *y)
{
    *y = x[index];
}

__global__ void count(int *counter)
{
    atomicAdd(counter, 1);
}

__global__ void numbers(double *out, int8_t a, uint32_t b, int64_t c, float d, double e, bool f,
                        const float *null)
{
    double all[] = {double(a), double(b), double(c), d, e, double(f), double(null == nullptr)};
    out[threadIdx.x] = all[threadIdx.x];
}

struct parameters {
    const float *x;
    float *y;
    float offset;
};

__global__ void shift(parameters given)
{
    given.y[threadIdx.x] = given.x[threadIdx.x] + given.offset;
}
