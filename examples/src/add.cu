// sum = a + b. Each thread strides over the whole grid, so any launch shape covers any length.
template <typename T>
__global__ void add(const T *a, const T *b, T *sum, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum[i] = a[i] + b[i];
}
