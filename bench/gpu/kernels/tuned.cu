// A matrix product with the knobs that an autotuner turns: each thread makes ROWS elements of c.
template <int ROWS, int DEPTH>
__global__ void matmul(const float *a, const float *b, float *c, int side)
{
    __shared__ float from_a[16 * ROWS][DEPTH], from_b[DEPTH][16];
    int x = threadIdx.x, y = threadIdx.y;
    int first_row = blockIdx.y * 16 * ROWS, column = blockIdx.x * 16 + x;

    float sums[ROWS] = {};
    for (int start = 0; start < side; start += DEPTH) {
        for (int r = y; r < 16 * ROWS && x < DEPTH; r += 16) {
            bool inside = first_row + r < side && start + x < side;
            from_a[r][x] = inside ? a[(first_row + r) * side + start + x] : 0;
        }
        if (y < DEPTH)
            from_b[y][x] = start + y < side && column < side ? b[(start + y) * side + column] : 0;
        __syncthreads();
        for (int i = 0; i < DEPTH; i++)
            for (int r = 0; r < ROWS; r++)
                sums[r] += from_a[y + 16 * r][i] * from_b[i][x];
        __syncthreads();
    }
    for (int r = 0; r < ROWS; r++)
        if (first_row + y + 16 * r < side && column < side)
            c[(first_row + y + 16 * r) * side + column] = sums[r];
}
