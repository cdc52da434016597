#include "guards/check.h"

#include <stdlib.h>
#include <unistd.h>

#include "guards/heap.h"
#include "guards/history.h"
#include "guards/poison.h"
#include "guards/report.h"

static pid_t owner; /* a forked child has none of its contexts */

cuda_result check_fault(cuda_result result)
{
    if (result == CUDA_ILLEGAL_ADDRESS)
        report_fault("a kernel " GUARDS_OUT_OF_BOUNDS);
    return result;
}

uint64_t check_mark(void)
{
    heap_lock();
    uint64_t last = last_block;
    heap_unlock();
    return last;
}

cuda_result check_live(uint64_t last_serial, cuda_result waited)
{
    void *context;
    if (!__atomic_load_n(&heaps, __ATOMIC_RELAXED) || check_fault(waited) ||
        driver.stream_context(NULL, &context))
        return waited;
    heap_lock();
    struct heap *heap = heap_of(context, false);
    if (heap && !TAILQ_EMPTY(&heap->live)) {
        struct block *block;
        TAILQ_FOREACH (block, &heap->live, link)
            if (guards_are_tracing() && poison_is_filled(block, last_serial))
                history_update(block, NULL, heap->stream);
        poison_check_live(heap, last_serial);
        driver.synchronize_stream(heap->stream);
    }
    if (heap)
        poison_report(heap);
    heap_unlock();
    return waited;
}

cuda_result check_stream(cuda_result waited)
{
    heap_lock();
    for (const struct heap *heap = heaps; heap; heap = heap->next)
        if (heap->page && !check_fault(waited) && !heap_has_ended(heap))
            poison_report(heap);
    heap_unlock();
    return waited;
}

void check_all(void)
{
    for (struct heap *heap = heaps; heap && getpid() == owner; heap = heap->next) {
        if (heap_has_ended(heap) || check_fault(driver.push_context(heap->context)))
            continue;
        uint64_t last = check_mark();
        check_live(last, driver.synchronize());
        context_pop();
    }
}

void check_at_exit(void)
{
    if (!owner && (owner = getpid()))
        atexit(check_all);
}
