// Comes before each source under nvcc. For each entry there is a gridci_signature_N and a
// gridci_entry_N: in an image, variables on the device; in a library, the host's.
#pragma once

#include <stdint.h>

#include <gridci/signature.h>

#ifndef GRIDCI_LIBRARY

#define GRIDCI_EXPORT(index, signature, ...)                                                       \
    extern "C" {                                                                                   \
    __device__ gridci_signature gridci_signature_##index = signature(__VA_ARGS__);                 \
    __device__ const void *gridci_entry_##index = (const void *)&__VA_ARGS__;                      \
    }
#define GRIDCI_EXPORT_KERNEL(index, ...) GRIDCI_EXPORT(index, GRIDCI_KERNEL_SIGNATURE, __VA_ARGS__)
#define GRIDCI_EXPORT_VARIABLE(index, ...)                                                         \
    GRIDCI_EXPORT(index, GRIDCI_VARIABLE_SIGNATURE, __VA_ARGS__)

#else

#include <type_traits>

#define GRIDCI_VISIBLE __attribute__((visibility("default")))

// Each entry gives a cudaError_t. Its result is a kernel's CUfunction, a variable's address, or
// what a launcher returns, as a double.
#define GRIDCI_EXPORT(index, signature, body)                                                      \
    extern "C" {                                                                                   \
    GRIDCI_VISIBLE gridci_signature gridci_signature_##index = signature;                          \
    GRIDCI_VISIBLE int gridci_entry_##index(void **gridci_arguments, void *gridci_result)          \
    {                                                                                              \
        (void)gridci_arguments;                                                                    \
        return body;                                                                               \
    }                                                                                              \
    }
#define GRIDCI_EXPORT_KERNEL(index, ...)                                                           \
    GRIDCI_EXPORT(                                                                                 \
        index, GRIDCI_KERNEL_SIGNATURE(__VA_ARGS__),                                               \
        cudaGetFuncBySymbol((cudaFunction_t *)gridci_result, (const void *)&__VA_ARGS__))
#define GRIDCI_EXPORT_VARIABLE(index, ...)                                                         \
    GRIDCI_EXPORT(index, GRIDCI_VARIABLE_SIGNATURE(__VA_ARGS__),                                   \
                  cudaGetSymbolAddress((void **)gridci_result, __VA_ARGS__))
#define GRIDCI_EXPORT_LAUNCHER(index, ...)                                                         \
    GRIDCI_EXPORT(index, GRIDCI_LAUNCHER_SIGNATURE(__VA_ARGS__),                                   \
                  gridci::call(&__VA_ARGS__, gridci_arguments, (double *)gridci_result))

// Starts this library's copy of the runtime, which fails if the driver is too old for it.
extern "C" GRIDCI_VISIBLE int gridci_start()
{
    return cudaFree(nullptr);
}

extern "C" GRIDCI_VISIBLE const char *gridci_error_text(int error)
{
    return cudaGetErrorString(cudaError_t(error));
}

// This is C++11, and free of warnings, as a suite's flags may ask for either.
namespace gridci
{
template <class T>
using is_number =
    std::integral_constant<bool, std::is_arithmetic<T>::value || std::is_enum<T>::value>;

inline cudaError_t keep(cudaError_t returned, double *, std::true_type)
{
    return returned;
}
template <class T>
cudaError_t keep(T returned, double *number, std::true_type)
{
    *number = static_cast<double>(returned);
    return cudaSuccess;
}
template <class T>
cudaError_t keep(const T &, double *, std::false_type)
{
    return cudaSuccess;
}

// Peels one argument off at a time, until all have been read with their own types.
template <class... Rest>
struct caller {
    template <class R, class... P, class... Read>
    static cudaError_t call(R (*launcher)(P...), void **, double *number, Read &...read)
    {
        return keep(launcher(static_cast<P>(read)...), number,
                    is_number<typename std::decay<R>::type>());
    }
    template <class... P, class... Read>
    static cudaError_t call(void (*launcher)(P...), void **, double *, Read &...read)
    {
        launcher(static_cast<P>(read)...);
        return cudaSuccess;
    }
};
template <class Next, class... Rest>
struct caller<Next, Rest...> {
    template <class Launcher, class... Read>
    static cudaError_t call(Launcher launcher, void **arguments, double *number, Read &...read)
    {
        auto *next = static_cast<typename std::remove_reference<Next>::type *>(*arguments);
        return caller<Rest...>::call(launcher, arguments + 1, number, read..., *next);
    }
};

template <class R, class... P>
cudaError_t call(R (*launcher)(P...), void **arguments, double *number)
{
    cudaGetLastError();
    cudaError_t returned = caller<P...>::call(launcher, arguments, number);
    return returned != cudaSuccess ? returned : cudaGetLastError();
}
} // namespace gridci

#endif
