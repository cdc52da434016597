// Each of these is meant to set y = 2 x. Only the first does.

__global__ void doubles(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = 2 * x[i];
}

// It forgets which block it is in when it reads.
__global__ void wrong_answer(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = 2 * x[threadIdx.x];
}

// It takes a flag's pointer for granted, and the test passes NULL.
__global__ void illegal_address(const float *x, float *y, int n, int *done)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = 2 * x[i];
    *done = 1;
}

// Right in the end, after a few seconds of nothing.
__global__ void too_slow(const float *x, float *y, int n)
{
    for (int millisecond = 0; millisecond < 4000; millisecond++)
        __nanosleep(1000000);
    for (int i = 0; i < n; i++)
        y[i] = 2 * x[i];
}
