// 500 small CUDA cases. With $FAULTY set, that case's kernel writes to an illegal address.
#include <cstdlib>
#include <gtest/gtest.h>
#include <vector>

__global__ void scale(float *values, int count, float factor)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] *= factor;
}

struct Scale : testing::TestWithParam<int> {
};

TEST_P(Scale, MatchesTheHost)
{
    const char *faulty = getenv("FAULTY");
    int count = 1000 + GetParam();
    size_t size = count * sizeof(float);
    std::vector<float> host(count, 1.5f);
    float *device = nullptr;
    ASSERT_EQ(cudaMalloc(&device, size), cudaSuccess);
    ASSERT_EQ(cudaMemcpy(device, host.data(), size, cudaMemcpyHostToDevice), cudaSuccess);
    float *target = faulty && atoi(faulty) == GetParam() ? nullptr : device;
    scale<<<(count + 255) / 256, 256>>>(target, count, 2);
    ASSERT_EQ(cudaMemcpy(host.data(), device, size, cudaMemcpyDeviceToHost), cudaSuccess);
    ASSERT_EQ(cudaFree(device), cudaSuccess);
    EXPECT_EQ(host, std::vector<float>(count, 3.0f));
}

INSTANTIATE_TEST_SUITE_P(All, Scale, testing::Range(0, 500));
