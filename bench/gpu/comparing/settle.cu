constexpr int steps = 100000;

// Whatever it starts from, x comes to 2.
extern "C" __global__ void settle(const float *start, float *end)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = start[i];
    for (int step = 0; step < steps; step++)
        x = x * 0.5f + 1;
    end[i] = x;
}
