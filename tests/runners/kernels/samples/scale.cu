extern "C" __global__ void scale(const float *x, float *y, float factor, int n)
{
    if (threadIdx.x < n)
        y[threadIdx.x] = factor * x[threadIdx.x];
}
