// Includes nothing that its kernels use, as nvcc provides it all. Each writes 1.

int count_lines()
{
    abort();
}
int lines = count_lines();

struct shape {
    static void refuse()
    {
        throw "no";
    }
    __device__ static __inline_hint__ int rank()
    {
        return 1;
    }
};

__global__ void headers(int *y)
{
    ptrdiff_t one = std::numeric_limits<int>::is_signed + offsetof(int2, x);
    new (y) int(std::move(one));
}

__global__ void macros(int *y)
{
    int architectures[] = {__CUDA_ARCH_LIST__};
#if defined __NVCC__ && (__CUDA_ARCH__ != 900 || defined __CUDA_ARCH_FEAT_SM90_ALL)
    *y = architectures[0] > 0;
#endif
}

__global__ void built_ins(int *y)
{
    uint3 size = blockDim;
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
    atomicAdd(reinterpret_cast<float4 *>(y), make_float4(0, 0, 0, 0));
    cudaTriggerProgrammaticLaunchCompletion();
#endif
    *y = size.x;
}

__global__ void beside_host_code(int *y)
{
    int lines = shape::rank();
    *y = lines;
}
