#include <cuda_fp16.h>

// c = scale_a scale_b a b', where a is M x k and b is n x k, as when a few tokens meet a large
// matrix of weights. Reading b is nearly all of the work, so narrower elements make it faster.
// A warp makes one column of c, and k must be a multiple of 16.
template <typename T, int M>
__global__ void scaled_matmul(const T *a, const T *b, half *c, float scale_a, float scale_b, int n,
                              int k)
{
    struct __align__(16) pack
    {
        T of[16 / sizeof(T)];
    };
    constexpr int WIDTH = sizeof(pack) / sizeof(T);
    int column = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize, lane = threadIdx.x % warpSize;
    if (column >= n)
        return;

    float sums[M] = {};
    for (int i = lane * WIDTH; i < k; i += warpSize * WIDTH) {
        pack weights = *reinterpret_cast<const pack *>(&b[size_t(column) * k + i]);
        for (int row = 0; row < M; row++) {
            pack token = *reinterpret_cast<const pack *>(&a[row * k + i]);
            for (int j = 0; j < WIDTH; j++)
                sums[row] += float(token.of[j]) * float(weights.of[j]);
        }
    }
    for (int row = 0; row < M; row++) {
        for (int distance = warpSize / 2; distance > 0; distance /= 2)
            sums[row] += __shfl_down_sync(0xffffffff, sums[row], distance);
        if (lane == 0)
            c[row * n + column] = sums[row] * scale_a * scale_b;
    }
}
