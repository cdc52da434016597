// One block hands data to another that is running on another stream or device, by way of a flag.
enum { EMPTY, FULL };

// The wait is bounded, so that a lost signal is a wrong answer and does not hold the device.
__device__ void swap_when(int *flag, int from, int to)
{
    for (int tries = 0; tries < 2000000 && atomicCAS_system(flag, from, to) != from; tries++)
        __nanosleep(1000);
}

__global__ void send(const float *data, float *mailbox, int *flag)
{
    mailbox[threadIdx.x] = data[threadIdx.x];
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x == 0)
        swap_when(flag, EMPTY, FULL);
}

__global__ void receive(const volatile float *mailbox, int *flag, float *received)
{
    if (threadIdx.x == 0)
        swap_when(flag, FULL, EMPTY);
    __syncthreads();
    __threadfence_system();
    received[threadIdx.x] = mailbox[threadIdx.x];
}
