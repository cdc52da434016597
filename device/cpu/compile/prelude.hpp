// Comes before each kernel source on the CPU: CUDA's language extensions, as plain C++.
#pragma once

// No kernel can call C++17's special functions, and parsing them is a third of a small compile.
#define _GLIBCXX_BITS_SPECFUN_H 1

// What nvcc includes implicitly. The C library's `index` would clash with a kernel's helper.
#define index c_library_index
#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <limits>
#include <new>
#include <type_traits>
#include <utility>
#undef index

// As under NVRTC, so that one guard hides a file's host code from both.
#define __CUDACC_RTC__ 1
#define __CUDACC__ 1
#define GRIDCI_CPU 1
// Code that chooses by these takes the paths that it would under nvcc, on an H100.
#define __NVCC__ 1
#define __CUDA_ARCH__ 900
#define __CUDA_ARCH_LIST__ 900
#define __CUDA_ARCH_SPECIFIC__ 900
#define __CUDA_ARCH_FEAT_SM90_ALL 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 8
#define __CUDACC_VER_BUILD__ 0
#define CUDA_VERSION 12080
#define CUDART_VERSION 12080

// These stay in the text, to tell the device's code from the host's.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __constant__ __constant__
#define __managed__ __managed__
#define __launch_bounds__ __launch_bounds__

#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __inline_hint__
#define __maxnreg__(...)
#define __cluster_dims__(...)
#define __builtin_assume(...) void()
#define __align__(bytes) __attribute__((aligned(bytes)))
// Blocks run one at a time, so one copy serves. Unlike `static`, this may follow `static` or
// `extern`.
#define __shared__ thread_local

#include <gridci/abi.h>
#include <gridci/signature.h>

#define GRIDCI_VISIBLE __attribute__((visibility("default")))

extern "C" {
GRIDCI_VISIBLE struct gridci_machine gridci_machine;
}

#define GRIDCI_VECTORS(name, type)                                                                 \
    struct name##1                                                                                 \
    {                                                                                              \
        type x;                                                                                    \
    };                                                                                             \
    struct alignas(2 * sizeof(type)) name##2                                                       \
    {                                                                                              \
        type x, y;                                                                                 \
    };                                                                                             \
    struct name##3                                                                                 \
    {                                                                                              \
        type x, y, z;                                                                              \
    };                                                                                             \
    struct alignas(sizeof(type) < 4 ? 4 * sizeof(type) : 16) name##4                               \
    {                                                                                              \
        type x, y, z, w;                                                                           \
    };                                                                                             \
    inline name##1 make_##name##1(type x)                                                          \
    {                                                                                              \
        return {x};                                                                                \
    }                                                                                              \
    inline name##2 make_##name##2(type x, type y)                                                  \
    {                                                                                              \
        return {x, y};                                                                             \
    }                                                                                              \
    inline name##3 make_##name##3(type x, type y, type z)                                          \
    {                                                                                              \
        return {x, y, z};                                                                          \
    }                                                                                              \
    inline name##4 make_##name##4(type x, type y, type z, type w)                                  \
    {                                                                                              \
        return {x, y, z, w};                                                                       \
    }
GRIDCI_VECTORS(char, signed char)
GRIDCI_VECTORS(uchar, unsigned char)
GRIDCI_VECTORS(short, short)
GRIDCI_VECTORS(ushort, unsigned short)
GRIDCI_VECTORS(int, int)
GRIDCI_VECTORS(uint, unsigned)
GRIDCI_VECTORS(long, long)
GRIDCI_VECTORS(ulong, unsigned long)
GRIDCI_VECTORS(longlong, long long)
GRIDCI_VECTORS(ulonglong, unsigned long long)
GRIDCI_VECTORS(float, float)
GRIDCI_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z)
    {
    }
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z)
    {
    }
    constexpr operator uint3() const
    {
        return {x, y, z};
    }
};

static const uint3 &threadIdx = reinterpret_cast<const uint3 &>(gridci_machine.thread);
static const uint3 &blockIdx = reinterpret_cast<const uint3 &>(gridci_machine.block);
static const dim3 &blockDim = reinterpret_cast<const dim3 &>(gridci_machine.block_size);
static const dim3 &gridDim = reinterpret_cast<const dim3 &>(gridci_machine.grid_size);
constexpr int warpSize = GRIDCI_WARP_SIZE;

namespace gridci
{
[[noreturn]] inline void stop(gridci_stop why, const char *what)
{
    gridci_machine.stop(why, what);
    __builtin_unreachable();
}

[[noreturn]] inline void unsupported(const char *what)
{
    stop(GRIDCI_STOP_UNSUPPORTED, what);
}

// Called in each iteration of a `while`, which may be waiting for another thread to write.
constexpr void loop_iteration()
{
    if (!__builtin_is_constant_evaluated() && ++gridci_machine.iterations % 4096 == 0)
        gridci_machine.yield();
}

struct dynamic_shared {
    template <class T>
    operator T &() const
    {
        return *static_cast<T *>(gridci_machine.shared);
    }
};

inline void check_launch_bounds(unsigned most_threads, int = 0, int = 0)
{
    if (blockDim.x * blockDim.y * blockDim.z > most_threads)
        stop(GRIDCI_STOP_REFUSED, "the block has more threads than the kernel's __launch_bounds__");
}

// Peels one argument off at a time, until all have been read with their own types.
template <class... Rest>
struct caller {
    template <class Kernel, class... Read>
    static void call(Kernel kernel, void **, Read &...read)
    {
        kernel(read...);
    }
};
template <class Next, class... Rest>
struct caller<Next, Rest...> {
    template <class Kernel, class... Read>
    static void call(Kernel kernel, void **arguments, Read &...read)
    {
        caller<Rest...>::call(kernel, arguments + 1, read..., *static_cast<Next *>(*arguments));
    }
};

template <class... P>
void call(void (*kernel)(P...), void **arguments)
{
    caller<P...>::call(kernel, arguments);
}
} // namespace gridci

// What -fsanitize=alignment calls.
extern "C" void __ubsan_handle_type_mismatch_v1(void *, void *address)
{
    gridci_machine.misaligned(address);
}

// A file may open these, and the kernels that use nothing in them still run.
namespace cooperative_groups
{
}
namespace cub
{
}
namespace nvcuda::wmma
{
}

#define GRIDCI_EXPORT_VARIABLE(index, ...)                                                         \
    extern "C" {                                                                                   \
    GRIDCI_VISIBLE gridci_signature gridci_signature_##index =                                     \
        GRIDCI_VARIABLE_SIGNATURE(__VA_ARGS__);                                                    \
    GRIDCI_VISIBLE void *gridci_entry_##index = (void *)&__VA_ARGS__;                              \
    }

#define GRIDCI_EXPORT_KERNEL(index, ...)                                                           \
    extern "C" {                                                                                   \
    GRIDCI_VISIBLE gridci_signature gridci_signature_##index =                                     \
        GRIDCI_KERNEL_SIGNATURE(__VA_ARGS__);                                                      \
    GRIDCI_VISIBLE void gridci_entry_##index(void **gridci_arguments)                              \
    {                                                                                              \
        gridci::call(&__VA_ARGS__, gridci_arguments);                                              \
    }                                                                                              \
    }

#define GRIDCI_TEXT(line) #line
#define GRIDCI_PLACE(line) __FILE__ ":" GRIDCI_TEXT(line)
#define assert(...)                                                                                \
    ((__VA_ARGS__) ? void()                                                                        \
                   : gridci::stop(GRIDCI_STOP_FAULT,                                               \
                                  "assert(" #__VA_ARGS__ ") failed at " GRIDCI_PLACE(__LINE__)))

#include <gridci/intrinsics.hpp>
