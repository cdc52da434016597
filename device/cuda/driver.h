/* The part of the CUDA driver API that gridci uses, declared here so that no toolkit is needed. */
#pragma once

#include "device/backend.h"

typedef int cuda_result;

enum {
    CUDA_OK = 0,
    CUDA_ATTRIBUTE_CAPABILITY_MAJOR = 75,
    CUDA_ATTRIBUTE_CAPABILITY_MINOR = 76,
    CUDA_FUNCTION_MAX_DYNAMIC_SHARED = 8,
};

/* Member, exact symbol, older symbol, parameters. A bare name would give the oldest ABI. */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(init, "cuInit", NULL, unsigned flags)                                                        \
    X(error_name, "cuGetErrorName", NULL, cuda_result result, const char **name)                   \
    X(error_text, "cuGetErrorString", NULL, cuda_result result, const char **text)                 \
    X(version, "cuDriverGetVersion", NULL, int *version)                                           \
    X(device_count, "cuDeviceGetCount", NULL, int *count)                                          \
    X(device, "cuDeviceGet", NULL, int *device, int index)                                         \
    X(device_name, "cuDeviceGetName", NULL, char *name, int size, int device)                      \
    X(device_uuid, "cuDeviceGetUuid_v2", "cuDeviceGetUuid", unsigned char uuid[16], int device)    \
    X(device_memory, "cuDeviceTotalMem_v2", NULL, size_t *size, int device)                        \
    X(device_attribute, "cuDeviceGetAttribute", NULL, int *value, int attribute, int device)       \
    X(retain_context, "cuDevicePrimaryCtxRetain", NULL, void **context, int device)                \
    X(set_context, "cuCtxSetCurrent", NULL, void *context)                                         \
    X(synchronize, "cuCtxSynchronize", NULL, void)                                                 \
    X(allocate, "cuMemAlloc_v2", NULL, device_address *address, size_t size)                       \
    X(release, "cuMemFree_v2", NULL, device_address address)                                       \
    X(upload, "cuMemcpyHtoD_v2", NULL, device_address to, const void *from, size_t size)           \
    X(download, "cuMemcpyDtoH_v2", NULL, void *to, device_address from, size_t size)               \
    X(load_module, "cuModuleLoadData", NULL, void **module, const void *image)                     \
    X(get_function, "cuModuleGetFunction", NULL, void **function, void *module, const char *name)  \
    X(get_global, "cuModuleGetGlobal_v2", NULL, device_address *address, size_t *size,             \
      void *module, const char *name)                                                              \
    X(set_function_attribute, "cuFuncSetAttribute", NULL, void *function, int attribute,           \
      int value)                                                                                   \
    X(launch, "cuLaunchKernel", NULL, void *function, unsigned grid_x, unsigned grid_y,            \
      unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,      \
      void *stream, void **arguments, void **extra)

#define CUDA_MEMBER(member, symbol, older, ...) cuda_result (*member)(__VA_ARGS__);
extern struct cuda_driver {
    CUDA_FUNCTIONS(CUDA_MEMBER)
} cuda;

/* Loads and initialises the driver. On failure `*advice` says what to do about it. */
bool cuda_start(const char **advice, struct error *error);

/* Starts the driver, and makes that device's primary context the current one. */
bool cuda_open(int index, struct error *error);

/* True for CUDA_OK. Otherwise the error names the code and blames the code or the machine. */
bool cuda_check(cuda_result result, const char *doing, struct error *error);
