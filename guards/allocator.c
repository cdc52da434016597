#include "guards/allocator.h"

#include <sys/param.h>

#include "guards/check.h"
#include "guards/heap.h"
#include "guards/history.h"
#include "guards/poison.h"
#include "guards/report.h"

static struct block *leave_unguarded(enum guard_gap why)
{
    report_unguarded(why);
    return NULL;
}

static struct block *allocate(struct heap *heap, size_t size, struct stream_order order)
{
    if (!heap)
        return leave_unguarded(GAP_UNSUPPORTED);
    poison_report(heap);
    if (order.pool && order.pool != heap->pool)
        return leave_unguarded(GAP_OTHER_KIND);
    if (size < heap->page && heap->unused_bytes > heap->waste_limit)
        return leave_unguarded(GAP_TOO_MANY);
    void *stream = order.in_stream ? order.stream : heap->stream;
    struct block *block = size < SIZE_MAX / 2 ? block_acquire(heap, size, stream) : NULL;
    if (!block)
        return leave_unguarded(GAP_NO_MEMORY);
    if (poison_fill(block, size, ++last_block, stream) ||
        (!order.in_stream && driver.synchronize_stream(stream)) || !heap_add(block)) {
        block_release(block, stream);
        return NULL; /* the driver will say what is wrong */
    }
    block->is_stream_ordered = order.in_stream;
    heap->used += order.in_stream ? size : 0;
    heap->peak = MAX(heap->peak, heap->used);
    if (guards_are_tracing())
        history_begin(block);
    check_at_exit();
    report_guarded();
    return block;
}

bool allocator_allocate(device_address *address, size_t size, struct stream_order order)
{
    void *context;
    if (guard_mode == GUARDS_OFF || !address || !size ||
        driver.stream_context(order.stream, &context))
        return false;
    if (order.in_stream && stream_is_capturing(order.stream))
        return leave_unguarded(GAP_GRAPH);
    if (driver.push_context(context))
        return false;
    heap_lock();
    struct block *block = allocate(heap_of(context, true), size, order);
    if (block)
        *address = block->start;
    heap_unlock();
    context_pop();
    return block;
}

/* Removes the block from the index, so that no other thread can find it. */
static struct block *remove_block(device_address address)
{
    heap_lock();
    struct block *block = heap_find(address);
    if (block && (block->start != address || heap_has_ended(block->heap)))
        block = NULL;
    if (block) {
        heap_remove(block);
        block->heap->used -= block->is_stream_ordered ? block->size : 0;
    }
    heap_unlock();
    return block;
}

static void release(struct block *block, void *stream, bool waits)
{
    struct heap *heap = block->heap;
    heap_lock();
    if (guards_are_tracing())
        history_update(block, NULL, stream);
    poison_check(block, stream);
    block_release(block, stream);
    if (waits && !driver.synchronize_stream(stream))
        blocks_trim(heap, heap->waste_limit);
    poison_report(heap);
    heap_unlock();
}

/* Our kernel and events can go only to a stream of the block's own context. */
bool allocator_release(device_address address, struct stream_order order, cuda_result *result)
{
    struct block *block = remove_block(address);
    if (!block)
        return false;
    *result = CUDA_OK;
    if (order.in_stream && stream_is_capturing(order.stream))
        return true; /* the graph may use it for as long as it likes */
    void *context = NULL;
    bool is_ordered = order.in_stream && !driver.stream_context(order.stream, &context) &&
                      context == block->heap->context;
    if (order.in_stream && !is_ordered)
        driver.synchronize_stream(order.stream);
    if (check_fault(driver.push_context(block->heap->context)))
        return true;
    if (!order.in_stream)
        *result = check_fault(driver.synchronize());
    release(block, is_ordered ? order.stream : block->heap->stream, !is_ordered);
    context_pop();
    return true;
}
