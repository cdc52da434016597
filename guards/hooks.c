/* The driver's functions that the guards replace. The loader finds all others in the real one. */
#include "guards/allocator.h"
#include "guards/check.h"
#include "guards/heap.h"
#include "guards/pool.h"
#include "guards/report.h"
#include "guards/trace.h"

#define HOOK __attribute__((visibility("default"))) cuda_result
#define LAUNCH_ARGUMENTS(stream)                                                                   \
    function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared, stream, arguments

enum { PITCH_ALIGNMENT = 512 };

/* In a function whose name ends in _ptsz, the null stream is the calling thread's. */
static void *per_thread(void *stream)
{
    return stream ?: (void *)CUDA_STREAM_PER_THREAD; /* NOLINT(performance-no-int-to-ptr) */
}

HOOK cuMemAlloc_v2(device_address *address, size_t size)
{
    return allocator_allocate(address, size, (struct stream_order){0})
               ? CUDA_OK
               : driver.allocate(address, size);
}

HOOK cuMemAllocPitch_v2(device_address *address, size_t *pitch, size_t width, size_t height,
                        unsigned element)
{
    size_t row = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT, size;
    if (!pitch || __builtin_mul_overflow(row, height, &size) ||
        !allocator_allocate(address, size, (struct stream_order){0}))
        return driver.allocate_pitched(address, pitch, width, height, element);
    *pitch = row;
    return CUDA_OK;
}

HOOK cuMemFree_v2(device_address address)
{
    cuda_result result;
    return allocator_release(address, (struct stream_order){0}, &result) ? result
                                                                         : driver.release(address);
}

HOOK cuMemAllocAsync(device_address *address, size_t size, void *stream)
{
    return allocator_allocate(address, size, (struct stream_order){true, stream})
               ? CUDA_OK
               : driver.allocate_async(address, size, stream);
}

HOOK cuMemAllocAsync_ptsz(device_address *address, size_t size, void *stream)
{
    return cuMemAllocAsync(address, size, per_thread(stream));
}

HOOK cuMemAllocFromPoolAsync(device_address *address, size_t size, void *pool, void *stream)
{
    return pool && allocator_allocate(address, size, (struct stream_order){true, stream, pool})
               ? CUDA_OK
               : driver.allocate_from_pool(address, size, pool, stream);
}

HOOK cuMemAllocFromPoolAsync_ptsz(device_address *address, size_t size, void *pool, void *stream)
{
    return cuMemAllocFromPoolAsync(address, size, pool, per_thread(stream));
}

HOOK cuMemFreeAsync(device_address address, void *stream)
{
    cuda_result result;
    return allocator_release(address, (struct stream_order){true, stream}, &result)
               ? result
               : driver.release_async(address, stream);
}

HOOK cuMemFreeAsync_ptsz(device_address address, void *stream)
{
    return cuMemFreeAsync(address, per_thread(stream));
}

HOOK cuMemAllocManaged(device_address *address, size_t size, unsigned flags)
{
    report_unguarded(GAP_OTHER_KIND);
    return driver.allocate_managed(address, size, flags);
}

HOOK cuMemCreate(unsigned long long *pages, size_t size, const struct cuda_allocation *kind,
                 unsigned long long flags)
{
    report_unguarded(GAP_OTHER_KIND);
    return driver.create_pages(pages, size, kind, flags);
}

/* The driver would give the block's pages. */
HOOK cuMemGetAddressRange_v2(device_address *start, size_t *size, device_address address)
{
    heap_lock();
    const struct block *block = heap_find(address);
    if (block && start)
        *start = block->start;
    if (block && size)
        *size = block->size;
    heap_unlock();
    return block ? CUDA_OK : driver.address_range(start, size, address);
}

/* PyTorch's figures for allocated and peak memory come from these. */
HOOK cuMemPoolGetAttribute(void *pool, int attribute, void *value)
{
    cuda_result result = driver.pool_attribute(pool, attribute, value);
    uint64_t share = result ? 0 : pool_share(pool, attribute);
    if (share)
        *(uint64_t *)value += share;
    return result;
}

HOOK cuMemPoolSetAttribute(void *pool, int attribute, void *value)
{
    if (attribute == CUDA_POOL_USED_PEAK)
        pool_reset_peak(pool);
    return driver.set_pool_attribute(pool, attribute, value);
}

HOOK cuMemPoolTrimTo(void *pool, size_t kept)
{
    pool_trim(pool);
    return driver.trim_pool(pool, kept);
}

/* Blocks that are not freed are checked where a program waits for its results. */
HOOK cuCtxSynchronize(void)
{
    uint64_t last = check_mark();
    return check_live(last, driver.synchronize());
}

HOOK cuCtxSynchronize_v2(void *context)
{
    if (!context)
        return cuCtxSynchronize();
    if (driver.push_context(context))
        return driver.synchronize_context(context);
    cuda_result result = cuCtxSynchronize();
    driver.pop_context(&context);
    return result;
}

HOOK cuStreamSynchronize(void *stream)
{
    return check_stream(driver.synchronize_stream(stream));
}

HOOK cuStreamSynchronize_ptsz(void *stream)
{
    return cuStreamSynchronize(per_thread(stream));
}

HOOK cuDevicePrimaryCtxReset(int device)
{
    check_all();
    return driver.reset_v1(device);
}

HOOK cuDevicePrimaryCtxReset_v2(int device)
{
    check_all();
    return driver.reset(device);
}

HOOK cuCtxDestroy_v2(void *context)
{
    check_all();
    return driver.destroy_context(context);
}

HOOK cuMemcpyDtoH_v2(void *to, device_address from, size_t size)
{
    return check_live(0, driver.download(to, from, size));
}

HOOK cuMemcpyDtoH_v2_ptds(void *to, device_address from, size_t size)
{
    return check_live(0, driver.download_per_thread(to, from, size));
}

HOOK cuLaunchKernel(LAUNCH_PARAMETERS, void **extra)
{
    struct trace trace;
    trace_begin(&trace, function, arguments, stream);
    return trace_end(&trace, driver.launch(LAUNCH_ARGUMENTS(stream), extra));
}

HOOK cuLaunchKernel_ptsz(LAUNCH_PARAMETERS, void **extra)
{
    return cuLaunchKernel(LAUNCH_ARGUMENTS(per_thread(stream)), extra);
}

HOOK cuLaunchCooperativeKernel(LAUNCH_PARAMETERS)
{
    struct trace trace;
    trace_begin(&trace, function, arguments, stream);
    return trace_end(&trace, driver.launch_cooperative(LAUNCH_ARGUMENTS(stream)));
}

HOOK cuLaunchCooperativeKernel_ptsz(LAUNCH_PARAMETERS)
{
    return cuLaunchCooperativeKernel(LAUNCH_ARGUMENTS(per_thread(stream)));
}

HOOK cuLaunchKernelEx(const struct cuda_launch *launch, void *function, void **arguments,
                      void **extra)
{
    struct trace trace;
    trace_begin(&trace, function, arguments, launch ? launch->stream : NULL);
    return trace_end(&trace, driver.launch_with(launch, function, arguments, extra));
}

HOOK cuLaunchKernelEx_ptsz(const struct cuda_launch *launch, void *function, void **arguments,
                           void **extra)
{
    struct cuda_launch own = *launch;
    own.stream = per_thread(own.stream);
    return cuLaunchKernelEx(&own, function, arguments, extra);
}

HOOK cuGetProcAddress(const char *name, void **function, int version, uint64_t flags);
HOOK cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags,
                         int *status);

/* A name's versions come newest first. */
static const struct replacement {
    const char *name;
    int since;
    void *function, *per_thread;
} replacements[] = {
    {"cuGetProcAddress", 12000, cuGetProcAddress_v2},
    {"cuGetProcAddress", 11030, cuGetProcAddress},
    {"cuMemAlloc", 3020, cuMemAlloc_v2},
    {"cuMemAllocPitch", 3020, cuMemAllocPitch_v2},
    {"cuMemFree", 3020, cuMemFree_v2},
    {"cuMemAllocAsync", 11020, cuMemAllocAsync, cuMemAllocAsync_ptsz},
    {"cuMemAllocFromPoolAsync", 11020, cuMemAllocFromPoolAsync, cuMemAllocFromPoolAsync_ptsz},
    {"cuMemFreeAsync", 11020, cuMemFreeAsync, cuMemFreeAsync_ptsz},
    {"cuMemAllocManaged", 6000, cuMemAllocManaged},
    {"cuMemCreate", 10020, cuMemCreate},
    {"cuMemPoolGetAttribute", 11020, cuMemPoolGetAttribute},
    {"cuMemPoolSetAttribute", 11020, cuMemPoolSetAttribute},
    {"cuMemPoolTrimTo", 11020, cuMemPoolTrimTo},
    {"cuCtxSynchronize", 13000, cuCtxSynchronize_v2},
    {"cuCtxSynchronize", 2000, cuCtxSynchronize},
    {"cuStreamSynchronize", 2000, cuStreamSynchronize, cuStreamSynchronize_ptsz},
    {"cuDevicePrimaryCtxReset", 11000, cuDevicePrimaryCtxReset_v2},
    {"cuDevicePrimaryCtxReset", 7000, cuDevicePrimaryCtxReset},
    {"cuCtxDestroy", 4000, cuCtxDestroy_v2},
    {"cuMemGetAddressRange", 3020, cuMemGetAddressRange_v2},
    {"cuMemcpyDtoH", 3020, cuMemcpyDtoH_v2, cuMemcpyDtoH_v2_ptds},
    {"cuLaunchKernel", 4000, cuLaunchKernel, cuLaunchKernel_ptsz},
    {"cuLaunchCooperativeKernel", 9000, cuLaunchCooperativeKernel, cuLaunchCooperativeKernel_ptsz},
    {"cuLaunchKernelEx", 11060, cuLaunchKernelEx, cuLaunchKernelEx_ptsz},
};

static cuda_result replace(cuda_result result, const char *name, void **function, int version,
                           uint64_t flags)
{
    for (size_t i = 0; !result && *function && i < COUNT_OF(replacements); i++) {
        const struct replacement *ours = &replacements[i];
        if (version < ours->since || strcmp(name, ours->name) != 0)
            continue;
        *function =
            flags & CUDA_LOOKUP_PER_THREAD && ours->per_thread ? ours->per_thread : ours->function;
        break;
    }
    return result;
}

/* This is how the CUDA runtime, static or not, finds every other function. */
HOOK cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags,
                         int *status)
{
    return replace(driver.look_up(name, function, version, flags, status), name, function, version,
                   flags);
}

HOOK cuGetProcAddress(const char *name, void **function, int version, uint64_t flags)
{
    return replace(driver.look_up_v1(name, function, version, flags), name, function, version,
                   flags);
}
