#include "guards/pool.h"

#include "guards/heap.h"

uint64_t pool_share(void *pool, int attribute)
{
    bool is_now = attribute == CUDA_POOL_USED || attribute == CUDA_POOL_RESERVED;
    bool is_peak = attribute == CUDA_POOL_USED_PEAK || attribute == CUDA_POOL_RESERVED_PEAK;
    uint64_t bytes = 0;
    heap_lock();
    for (const struct heap *heap = heaps; heap; heap = heap->next)
        if (heap->pool == pool)
            bytes += is_now ? heap->used : is_peak ? heap->peak : 0;
    heap_unlock();
    return bytes;
}

void pool_reset_peak(void *pool)
{
    heap_lock();
    for (struct heap *heap = heaps; heap; heap = heap->next)
        if (heap->pool == pool)
            heap->peak = heap->used;
    heap_unlock();
}

void pool_trim(void *pool)
{
    void *context;
    if (driver.stream_context(NULL, &context))
        return;
    heap_lock();
    struct heap *heap = heap_of(context, false);
    if (heap && heap->pool == pool)
        blocks_trim(heap, heap->waste_limit);
    heap_unlock();
}
