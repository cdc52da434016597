#include <cuda_fp16.h>
#include <math.h>

// out = softmax(q k' / sqrt(D)) v for each head, as FlashAttention has it: a thread keeps one
// query's running softmax while tiles of keys and values pass through shared memory.
template <int D>
__global__ void attention(const half *q, const half *k, const half *v, half *out, int length)
{
    constexpr int TILE = 32;
    __shared__ float keys[TILE][D], values[TILE][D];
    size_t head = size_t(blockIdx.y) * length * D;
    int row = blockIdx.x * blockDim.x + threadIdx.x;

    float query[D], sum[D] = {}, largest = -INFINITY, total = 0;
    for (int d = 0; d < D; d++)
        query[d] = row < length ? float(q[head + row * D + d]) * rsqrtf(D) : 0;

    for (int start = 0; start < length; start += TILE) {
        int count = min(TILE, length - start);
        for (int i = threadIdx.x; i < count * D; i += blockDim.x) {
            keys[i / D][i % D] = k[head + start * D + i];
            values[i / D][i % D] = v[head + start * D + i];
        }
        __syncthreads();
        for (int j = 0; j < count; j++) {
            float score = 0;
            for (int d = 0; d < D; d++)
                score += query[d] * keys[j][d];
            float rescale = expf(fminf(largest - score, 0));
            largest = fmaxf(largest, score);
            float weight = expf(score - largest);
            total = total * rescale + weight;
            for (int d = 0; d < D; d++)
                sum[d] = sum[d] * rescale + weight * values[j][d];
        }
        __syncthreads();
    }
    for (int d = 0; d < D && row < length; d++)
        out[head + row * D + d] = sum[d] / total;
}
