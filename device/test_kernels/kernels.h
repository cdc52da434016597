/*
 * The health check's kernels, in what OpenCL C, HIP, Metal and plain C have in common.
 * device/cuda/test_kernels.ptx does the same for NVIDIA, and healthcheck/ works out what they
 * should give.
 */
#if defined(__OPENCL_VERSION__)
typedef uint u32;
typedef ulong u64;
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double wide;
#else
typedef ulong wide;
#endif
#define KERNEL(name)                                                                               \
    kernel void name(global u64 *words, global u64 *report, u64 count, u64 seed, u32 step)
#define THREAD get_global_id(0)
#define THREADS get_global_size(0)

#elif defined(__METAL_VERSION__)
typedef uint u32;
typedef ulong u64;
typedef ulong wide;
#define KERNEL(name)                                                                               \
    kernel void name(device u64 *words [[buffer(0)]], device u64 *report [[buffer(1)]],            \
                     constant u64 &count [[buffer(2)]], constant u64 &seed [[buffer(3)]],          \
                     constant u32 &step [[buffer(4)]], u32 THREAD [[thread_position_in_grid]],     \
                     u32 THREADS [[threads_per_grid]])

#elif defined(__HIP__)
typedef unsigned u32;
typedef unsigned long long u64;
typedef double wide;
#define KERNEL(name)                                                                               \
    extern "C" __global__ void name(u64 *words, u64 *report, u64 count, u64 seed, u32 step)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)

#else
#include <stdint.h>
typedef uint32_t u32;
typedef uint64_t u64;
typedef double wide;
#define KERNEL(name)                                                                               \
    static inline void name(u64 *words, u64 *report __attribute__((unused)), u64 count, u64 seed,  \
                            u32 step, u64 THREAD, u64 THREADS)
#endif

/*
 * One step of enum test_kernel_sweep over `count` words. No two words get the same pattern, so an
 * address that reaches another's cell shows. A word that differs leaves its index and the bits in
 * `report`.
 */
KERNEL(rig_sweep)
{
    for (u64 i = THREAD; i < count; i += THREADS) {
        u64 pattern = (seed + i) * 0x9E3779B97F4A7C15UL;
        u64 wrong = step == 0 ? 0 : words[i] ^ (step == 1 ? pattern : ~pattern);
        if (wrong) {
            report[0] = i;
            report[1] = wrong;
            return;
        }
        if (step < 2)
            words[i] = step == 0 ? pattern : ~pattern;
    }
}

/*
 * For each word, `step` rounds through the integer and floating-point units. All values are whole
 * and small enough to be exact, so any difference at all is a fault. The word's upper half is for
 * the number of the multiprocessor, which only PTX can tell.
 */
KERNEL(rig_mix)
{
    for (u64 i = THREAD; i < count; i += THREADS) {
        u32 x = (u32)seed + (u32)i % 256;
        for (u32 left = step; left; left--) {
            x = x * 1664525 + 1013904223;
            float narrow = (float)(x >> 20) * (float)(x & 0xFFF) + (float)(x >> 20);
            wide broad = (wide)(x >> 6) * (wide)(x & 0x3FFFFFF) + (wide)(x >> 6);
            x ^= (u32)narrow + (u32)((u64)broad >> 13);
        }
        words[i] = x ^ (u32)i;
    }
}
