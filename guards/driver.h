/* The real driver, as the guards call it. */
#pragma once

#include "device/cuda/driver.h"

enum {
    CUDA_INVALID_CONTEXT = 201,
    CUDA_ILLEGAL_ADDRESS = 700,
    CUDA_CONTEXT_DESTROYED = 709,

    CUDA_STREAM_NON_BLOCKING = 1,
    CUDA_STREAM_PER_THREAD = 2,
    CUDA_EVENT_NO_TIMING = 2,
    CUDA_CAPTURE_RELAXED = 2,
    CUDA_LOOKUP_PER_THREAD = 2,

    CUDA_POOL_RESERVED = 5,
    CUDA_POOL_RESERVED_PEAK = 6,
    CUDA_POOL_USED = 7,
    CUDA_POOL_USED_PEAK = 8,
};

struct cuda_launch {
    unsigned grid[3], block[3], shared;
    void *stream;
    void *attributes;
    unsigned attribute_count;
};

#define LAUNCH_PARAMETERS                                                                          \
    void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,           \
        unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **arguments

/* Those that device/cuda/driver.h lacks, in its form. */
#define GUARD_FUNCTIONS(X)                                                                         \
    X(look_up_v1, "cuGetProcAddress", NULL, const char *name, void **function, int version,        \
      uint64_t flags)                                                                              \
    X(look_up, "cuGetProcAddress_v2", NULL, const char *name, void **function, int version,        \
      uint64_t flags, int *status)                                                                 \
    X(context_id, "cuCtxGetId", NULL, void *context, unsigned long long *id)                       \
    X(context_device, "cuCtxGetDevice", NULL, int *device)                                         \
    X(push_context, "cuCtxPushCurrent_v2", NULL, void *context)                                    \
    X(pop_context, "cuCtxPopCurrent_v2", NULL, void **context)                                     \
    X(synchronize_context, "cuCtxSynchronize_v2", NULL, void *context)                             \
    X(destroy_context, "cuCtxDestroy_v2", NULL, void *context)                                     \
    X(reset_v1, "cuDevicePrimaryCtxReset", NULL, int device)                                       \
    X(reset, "cuDevicePrimaryCtxReset_v2", NULL, int device)                                       \
    X(address_range, "cuMemGetAddressRange_v2", NULL, device_address *start, size_t *size,         \
      device_address address)                                                                      \
    X(stream_context, "cuStreamGetCtx", NULL, void *stream, void **context)                        \
    X(synchronize_stream, "cuStreamSynchronize", NULL, void *stream)                               \
    X(is_capturing, "cuStreamIsCapturing", NULL, void *stream, int *status)                        \
    X(swap_capture_mode, "cuThreadExchangeStreamCaptureMode", NULL, int *mode)                     \
    X(wait_for_event, "cuStreamWaitEvent", NULL, void *stream, void *event, unsigned flags)        \
    X(query_event, "cuEventQuery", NULL, void *event)                                              \
    X(synchronize_event, "cuEventSynchronize", NULL, void *event)                                  \
    X(destroy_event, "cuEventDestroy_v2", NULL, void *event)                                       \
    X(fill_async, "cuMemsetD16Async", NULL, device_address to, unsigned short word, size_t count,  \
      void *stream)                                                                                \
    X(download_per_thread, "cuMemcpyDtoH_v2_ptds", NULL, void *to, device_address from,            \
      size_t size)                                                                                 \
    X(allocate_pitched, "cuMemAllocPitch_v2", NULL, device_address *address, size_t *pitch,        \
      size_t width, size_t height, unsigned element)                                               \
    X(allocate_managed, "cuMemAllocManaged", NULL, device_address *address, size_t size,           \
      unsigned flags)                                                                              \
    X(allocate_async, "cuMemAllocAsync", NULL, device_address *address, size_t size, void *stream) \
    X(allocate_from_pool, "cuMemAllocFromPoolAsync", NULL, device_address *address, size_t size,   \
      void *pool, void *stream)                                                                    \
    X(release_async, "cuMemFreeAsync", NULL, device_address address, void *stream)                 \
    X(default_pool, "cuDeviceGetDefaultMemPool", NULL, void **pool, int device)                    \
    X(pool_attribute, "cuMemPoolGetAttribute", NULL, void *pool, int attribute, void *value)       \
    X(set_pool_attribute, "cuMemPoolSetAttribute", NULL, void *pool, int attribute, void *value)   \
    X(trim_pool, "cuMemPoolTrimTo", NULL, void *pool, size_t kept)                                 \
    X(launch_with, "cuLaunchKernelEx", NULL, const struct cuda_launch *launch, void *function,     \
      void **arguments, void **extra)                                                              \
    X(launch_cooperative, "cuLaunchCooperativeKernel", NULL, LAUNCH_PARAMETERS)                    \
    X(function_name, "cuFuncGetName", NULL, const char **name, void *function)                     \
    X(kernel_name, "cuKernelGetName", NULL, const char **name, void *kernel)                       \
    X(kernel_parameter, "cuKernelGetParamInfo", NULL, void *kernel, size_t index, size_t *offset,  \
      size_t *size)

/* A function that the driver lacks returns CUDA_ERROR_NOT_SUPPORTED. */
extern struct real_driver {
    CUDA_FUNCTIONS(CUDA_MEMBER)
    CUDA_OPTIONAL_FUNCTIONS(CUDA_MEMBER)
    GUARD_FUNCTIONS(CUDA_MEMBER)
} driver;
