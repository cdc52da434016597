// CUDA's built-in functions on the CPU. The threads of a block take turns on one processor and
// change over only within these calls, so plain reads and writes are atomic.
#pragma once

namespace gridci
{
template <class To, class From>
To bits_as(const From &from)
{
    To to{};
    memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

// Keeps an argument from taking part in deduction, so that atomicAdd(&real, 1) converts.
template <class T>
struct same {
    typedef T type;
};

template <class T>
const gridci_warp_values &warp_sync(unsigned mask, T value)
{
    return *gridci_machine.warp_sync(mask, bits_as<unsigned long long>(value));
}

// `source` counts from the start of this lane's group of `width`; outside it, a lane keeps its own.
template <class T>
T shuffle(unsigned mask, T value, int source, int width, bool may_look_back = false)
{
    int lane = gridci_machine.lane, first = lane & -width;
    bool within = source < width && (source >= 0 || may_look_back);
    return bits_as<T>(warp_sync(mask, value).values[within ? first + source : lane]);
}

inline int lane_within(int width)
{
    return gridci_machine.lane & (width - 1);
}

inline unsigned lanes_with(const gridci_warp_values &exchange, unsigned long long value)
{
    unsigned lanes = 0;
    for (int lane = 0; lane < warpSize; lane++)
        lanes |= unsigned(exchange.values[lane] == value) << lane;
    return lanes & exchange.present;
}

// A GPU saturates where C++ leaves the result undefined.
template <class Integer>
Integer saturate(double x, double least, double most)
{
    return x != x ? 0 : Integer(fmin(fmax(x, least), most));
}
} // namespace gridci

// Barriers and fences.
#define GRIDCI_CALLER const char *file = __builtin_FILE(), int line = __builtin_LINE()
inline void __syncthreads(GRIDCI_CALLER)
{
    gridci_machine.barrier(0, file, line);
}
inline int __syncthreads_count(int p, GRIDCI_CALLER)
{
    return gridci_machine.barrier(p, file, line);
}
inline int __syncthreads_or(int p, GRIDCI_CALLER)
{
    return gridci_machine.barrier(p, file, line) != 0;
}
inline int __syncthreads_and(int p, GRIDCI_CALLER)
{
    return gridci_machine.barrier(!p, file, line) == 0;
}
inline void __syncwarp(unsigned mask = ~0U)
{
    gridci::warp_sync(mask, 0);
}
inline void __threadfence()
{
    gridci_machine.yield();
}
inline void __threadfence_block()
{
    gridci_machine.yield();
}
inline void __threadfence_system()
{
    gridci_machine.yield();
}
inline void __nanosleep(unsigned nanoseconds)
{
    // Threads sleep one after another here, so each takes its share; a GPU's longest sleep is 1 ms.
    timespec share = {0, long(fmin(nanoseconds, 1e6) / (blockDim.x * blockDim.y * blockDim.z))};
    if (share.tv_nsec > 50000)
        nanosleep(&share, nullptr);
    gridci_machine.yield();
}
// Each launch here starts after the one before it has ended.
inline void cudaGridDependencySynchronize()
{
}
inline void cudaTriggerProgrammaticLaunchCompletion()
{
}
// A cycle is a nanosecond.
inline long long clock64()
{
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}
inline void __trap()
{
    gridci::stop(GRIDCI_STOP_FAULT, "__trap()");
}

// Warps.
template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int width = warpSize)
{
    return gridci::shuffle(mask, value, lane & (width - 1), width);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize)
{
    return gridci::shuffle(mask, value, gridci::lane_within(width) - int(delta % warpSize), width);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize)
{
    return gridci::shuffle(mask, value, gridci::lane_within(width) + int(delta % warpSize), width);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize)
{
    int lane = gridci_machine.lane;
    return gridci::shuffle(mask, value, (lane ^ (bits & 31)) - (lane & -width), width, true);
}
template <class T>
unsigned __match_any_sync(unsigned mask, T value)
{
    return gridci::lanes_with(gridci::warp_sync(mask, value),
                              gridci::bits_as<unsigned long long>(value));
}
inline unsigned __ballot_sync(unsigned mask, int p)
{
    return gridci::lanes_with(gridci::warp_sync(mask, p != 0), 1);
}
inline int __any_sync(unsigned mask, int p)
{
    return __ballot_sync(mask, p) != 0;
}
inline int __all_sync(unsigned mask, int p)
{
    return __ballot_sync(mask, !p) == 0;
}
inline unsigned __activemask(int line = __builtin_LINE())
{
    return __match_any_sync(0, line);
}

#define GRIDCI_REDUCE(name, combined)                                                              \
    template <class T>                                                                             \
    T name(unsigned mask, T a)                                                                     \
    {                                                                                              \
        const gridci_warp_values &exchange = gridci::warp_sync(mask, a);                           \
        for (unsigned lane = 0; lane < warpSize; lane++) {                                         \
            T b = gridci::bits_as<T>(exchange.values[lane]);                                       \
            if (exchange.present >> lane & 1 && lane != gridci_machine.lane)                       \
                a = combined;                                                                      \
        }                                                                                          \
        return a;                                                                                  \
    }
GRIDCI_REDUCE(__reduce_add_sync, a + b)
GRIDCI_REDUCE(__reduce_min_sync, b < a ? b : a)
GRIDCI_REDUCE(__reduce_max_sync, b > a ? b : a)
GRIDCI_REDUCE(__reduce_and_sync, a &b)
GRIDCI_REDUCE(__reduce_or_sync, a | b)
GRIDCI_REDUCE(__reduce_xor_sync, a ^ b)

// Atomics. One that changes nothing may be in a spin loop, so it yields.
#define GRIDCI_ATOMIC_AS(name, updated, ...)                                                       \
    template <class T>                                                                             \
    T name(T *address, ##__VA_ARGS__, typename gridci::same<T>::type value)                        \
    {                                                                                              \
        T old = *address;                                                                          \
        *address = updated;                                                                        \
        if (memcmp(address, &old, sizeof old) == 0)                                                \
            gridci_machine.yield();                                                                \
        return old;                                                                                \
    }
#define GRIDCI_ATOMIC(name, ...)                                                                   \
    GRIDCI_ATOMIC_AS(name, __VA_ARGS__)                                                            \
    GRIDCI_ATOMIC_AS(name##_block, __VA_ARGS__)                                                    \
    GRIDCI_ATOMIC_AS(name##_system, __VA_ARGS__)
GRIDCI_ATOMIC(atomicAdd, old + value)
GRIDCI_ATOMIC(atomicSub, old - value)
GRIDCI_ATOMIC(atomicExch, value)
GRIDCI_ATOMIC(atomicMin, value < old ? value : old)
GRIDCI_ATOMIC(atomicMax, value > old ? value : old)
GRIDCI_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
GRIDCI_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
GRIDCI_ATOMIC(atomicAnd, old &value)
GRIDCI_ATOMIC(atomicOr, old | value)
GRIDCI_ATOMIC(atomicXor, old ^ value)
GRIDCI_ATOMIC(atomicCAS, old == compare ? value : old, typename gridci::same<T>::type compare)
inline float2 atomicAdd(float2 *address, float2 value)
{
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}
inline float4 atomicAdd(float4 *address, float4 value)
{
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y),
            atomicAdd(&address->z, value.z), atomicAdd(&address->w, value.w)};
}

// Loads and stores with cache hints.
#define GRIDCI_LOAD(name)                                                                          \
    template <class T>                                                                             \
    T name(const T *address)                                                                       \
    {                                                                                              \
        return *address;                                                                           \
    }
#define GRIDCI_STORE(name)                                                                         \
    template <class T>                                                                             \
    void name(T *address, typename gridci::same<T>::type value)                                    \
    {                                                                                              \
        *address = value;                                                                          \
    }
GRIDCI_LOAD(__ldg)
GRIDCI_LOAD(__ldca)
GRIDCI_LOAD(__ldcg)
GRIDCI_LOAD(__ldcs)
GRIDCI_LOAD(__ldcv)
GRIDCI_LOAD(__ldlu)
GRIDCI_STORE(__stwb)
GRIDCI_STORE(__stcg)
GRIDCI_STORE(__stcs)
GRIDCI_STORE(__stwt)

// Arithmetic. As on a GPU, the minimum of a NaN and a number is the number.
template <class A, class B>
auto min(A a, B b) -> decltype(a + b)
{
    return b < a || a != a ? b : a;
}
template <class A, class B>
auto max(A a, B b) -> decltype(a + b)
{
    return b > a || a != a ? b : a;
}
inline unsigned umin(unsigned a, unsigned b)
{
    return min(a, b);
}
inline unsigned umax(unsigned a, unsigned b)
{
    return max(a, b);
}
inline float rsqrtf(float x)
{
    return 1 / sqrtf(x);
}
inline float rsqrt(float x)
{
    return rsqrtf(x);
}
inline double rsqrt(double x)
{
    return 1 / sqrt(x);
}
inline float rcbrtf(float x)
{
    return 1 / cbrtf(x);
}
inline float normcdff(float x)
{
    return float(erfc(-x * M_SQRT1_2) / 2);
}
inline double normcdf(double x)
{
    return erfc(-x * M_SQRT1_2) / 2;
}
inline float fdividef(float a, float b)
{
    return a / b;
}

// The C library declares these names for its own use, without defining them for others.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf

inline float __fdividef(float a, float b)
{
    return a / b;
}
inline float __saturatef(float x)
{
    return gridci::saturate<float>(x, 0, 1);
}
inline float __frsqrt_rn(float x)
{
    return float(rsqrt(double(x)));
}
#define GRIDCI_ROUNDED(letter, type)                                                               \
    inline type __##letter##add_rn(type a, type b)                                                 \
    {                                                                                              \
        return a + b;                                                                              \
    }                                                                                              \
    inline type __##letter##sub_rn(type a, type b)                                                 \
    {                                                                                              \
        return a - b;                                                                              \
    }                                                                                              \
    inline type __##letter##mul_rn(type a, type b)                                                 \
    {                                                                                              \
        return a * b;                                                                              \
    }                                                                                              \
    inline type __##letter##div_rn(type a, type b)                                                 \
    {                                                                                              \
        return a / b;                                                                              \
    }                                                                                              \
    inline type __##letter##rcp_rn(type x)                                                         \
    {                                                                                              \
        return 1 / x;                                                                              \
    }                                                                                              \
    inline type __##letter##sqrt_rn(type x)                                                        \
    {                                                                                              \
        return sqrt(x);                                                                            \
    }
GRIDCI_ROUNDED(f, float)
GRIDCI_ROUNDED(d, double)
inline float __fmaf_rn(float a, float b, float c)
{
    return fmaf(a, b, c);
}
inline double __fma_rn(double a, double b, double c)
{
    return fma(a, b, c);
}

#define GRIDCI_TO_INTEGER(suffix, round)                                                           \
    inline int __float2int_##suffix(float x)                                                       \
    {                                                                                              \
        return gridci::saturate<int>(round(x), INT_MIN, INT_MAX);                                  \
    }                                                                                              \
    inline int __double2int_##suffix(double x)                                                     \
    {                                                                                              \
        return gridci::saturate<int>(round(x), INT_MIN, INT_MAX);                                  \
    }                                                                                              \
    inline unsigned __float2uint_##suffix(float x)                                                 \
    {                                                                                              \
        return gridci::saturate<unsigned>(round(x), 0, UINT_MAX);                                  \
    }
GRIDCI_TO_INTEGER(rn, rint)
GRIDCI_TO_INTEGER(rz, trunc)
GRIDCI_TO_INTEGER(ru, ceil)
GRIDCI_TO_INTEGER(rd, floor)
inline float __int2float_rn(int x)
{
    return float(x);
}
inline float __uint2float_rn(unsigned x)
{
    return float(x);
}
inline double __int2double_rn(int x)
{
    return x;
}
inline float __double2float_rn(double x)
{
    return float(x);
}

// Bits.
inline int __float_as_int(float x)
{
    return gridci::bits_as<int>(x);
}
inline unsigned __float_as_uint(float x)
{
    return gridci::bits_as<unsigned>(x);
}
inline float __int_as_float(int x)
{
    return gridci::bits_as<float>(x);
}
inline float __uint_as_float(unsigned x)
{
    return gridci::bits_as<float>(x);
}
inline long long __double_as_longlong(double x)
{
    return gridci::bits_as<long long>(x);
}
inline double __longlong_as_double(long long x)
{
    return gridci::bits_as<double>(x);
}
inline int __popc(unsigned x)
{
    return __builtin_popcount(x);
}
inline int __popcll(unsigned long long x)
{
    return __builtin_popcountll(x);
}
inline int __ffs(int x)
{
    return __builtin_ffs(x);
}
inline int __ffsll(long long x)
{
    return __builtin_ffsll(x);
}
inline int __clz(int x)
{
    return x ? __builtin_clz(x) : 32;
}
inline int __clzll(long long x)
{
    return x ? __builtin_clzll(x) : 64;
}
inline int __mulhi(int a, int b)
{
    return int(1LL * a * b >> 32);
}
inline unsigned __umulhi(unsigned a, unsigned b)
{
    return unsigned(1ULL * a * b >> 32);
}
inline int __mul24(int a, int b)
{
    return (int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8);
}
inline unsigned __umul24(unsigned a, unsigned b)
{
    return (a & 0xffffff) * (b & 0xffffff);
}
inline unsigned __brev(unsigned x)
{
    unsigned reversed = 0;
    for (int bit = 0; bit < 32; bit++)
        reversed |= (x >> bit & 1) << (31 - bit);
    return reversed;
}

#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_PI_F 3.141592654f
#define CUDART_INF double(INFINITY)
#define CUDART_PI M_PI

// Valid on a GPU but not emulated. They compile, and a test that reaches one is skipped.
#define GRIDCI_UNSUPPORTED(type, name)                                                             \
    template <class... A>                                                                          \
    type name(A...)                                                                                \
    {                                                                                              \
        gridci::unsupported(#name);                                                                \
    }
#define GRIDCI_DIRECTED(type, stem)                                                                \
    GRIDCI_UNSUPPORTED(type, stem##_rz)                                                            \
    GRIDCI_UNSUPPORTED(type, stem##_ru)                                                            \
    GRIDCI_UNSUPPORTED(type, stem##_rd)
GRIDCI_DIRECTED(float, __fadd)
GRIDCI_DIRECTED(float, __fsub)
GRIDCI_DIRECTED(float, __fmul)
GRIDCI_DIRECTED(float, __fdiv)
GRIDCI_DIRECTED(float, __fmaf)
GRIDCI_DIRECTED(float, __frcp)
GRIDCI_DIRECTED(float, __fsqrt)
GRIDCI_DIRECTED(float, __int2float)
GRIDCI_UNSUPPORTED(size_t, __cvta_generic_to_shared)
GRIDCI_UNSUPPORTED(size_t, __cvta_generic_to_global)
GRIDCI_UNSUPPORTED(unsigned, __match_all_sync)
GRIDCI_UNSUPPORTED(unsigned, __byte_perm)
GRIDCI_UNSUPPORTED(unsigned, __funnelshift_l)
GRIDCI_UNSUPPORTED(unsigned, __funnelshift_r)
GRIDCI_UNSUPPORTED(unsigned, __vadd4)
GRIDCI_UNSUPPORTED(unsigned, __vsub4)
GRIDCI_UNSUPPORTED(unsigned, __vsubss4)
GRIDCI_UNSUPPORTED(int, __dp4a)
GRIDCI_UNSUPPORTED(int, __dp2a_lo)
GRIDCI_UNSUPPORTED(int, __dp2a_hi)
GRIDCI_UNSUPPORTED(long long, __mul64hi)
GRIDCI_UNSUPPORTED(unsigned long long, __umul64hi)
GRIDCI_UNSUPPORTED(float, erfinvf)
GRIDCI_UNSUPPORTED(float, normcdfinvf)
