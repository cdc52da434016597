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

// Its results are all right, and it stores one more.
__global__ void off_by_one(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= n)
        y[i] = i < n ? 2 * x[i] : 0;
}

// Its results are all right, but it loads before it looks at n.
__global__ void overread(const volatile float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = x[i];
    if (i < n)
        y[i] = 2 * value;
}

// It works in whole tiles of 64, and forgets the rest.
__global__ void unwritten_tail(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 64 * 64)
        y[i] = 2 * x[i];
}

// Its results are all right, but it makes them in its input.
__global__ void clobbered_input(float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i] *= 2;
}

// Each thread takes what one in another warp has loaded, with no __syncthreads() in between.
__global__ void missing_barrier(const float *x, float *y)
{
    __shared__ float tile[1024];
    int start = blockIdx.x * blockDim.x, mirrored = blockDim.x - 1 - threadIdx.x;
    tile[mirrored] = x[start + mirrored];
    y[start + threadIdx.x] = 2 * tile[threadIdx.x];
}
