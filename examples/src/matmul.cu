// c = a b, where a is m x k and b is k x n. A block of TILE x TILE threads makes one tile of c.
template <typename T, int TILE>
__global__ void matmul(const T *a, const T *b, T *c, int m, int n, int k)
{
    __shared__ float from_a[TILE][TILE], from_b[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;

    float sum = 0;
    for (int start = 0; start < k; start += TILE) {
        from_a[y][x] = row < m && start + x < k ? float(a[row * k + start + x]) : 0;
        from_b[y][x] = start + y < k && column < n ? float(b[(start + y) * n + column]) : 0;
        __syncthreads();
        for (int i = 0; i < TILE; i++)
            sum += from_a[y][i] * from_b[i][x];
        __syncthreads();
    }
    if (row < m && column < n)
        c[row * n + column] = T(sum);
}
