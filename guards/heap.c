#include "guards/heap.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "guards/poison.h"

enum { WASTE_LIMIT_DIVISOR = 32 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int capture_mode; /* of the thread that has the lock */
struct heap *heaps;
uint64_t last_block;
static void *live_blocks; /* a search tree */

/* While any thread captures a graph, the driver would take our calls for the program's mistakes. */
void heap_lock(void)
{
    pthread_mutex_lock(&lock);
    capture_mode = CUDA_CAPTURE_RELAXED;
    driver.swap_capture_mode(&capture_mode);
}

void heap_unlock(void)
{
    driver.swap_capture_mode(&capture_mode);
    pthread_mutex_unlock(&lock);
}

void context_pop(void)
{
    void *context;
    driver.pop_context(&context);
}

bool stream_is_capturing(void *stream)
{
    int status = 0;
    return !driver.is_capturing(stream, &status) && status;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct block *a = left;
    const struct block *b = right;
    return (a->start > b->start + b->size) - (b->start > a->start + a->size);
}

struct block *heap_find(device_address address)
{
    struct block **found = tfind(&(struct block){.start = address}, &live_blocks, compare_ranges);
    return found ? *found : NULL;
}

bool heap_add(struct block *block)
{
    return tsearch(block, &live_blocks, compare_ranges);
}

void heap_remove(struct block *block)
{
    tdelete(block, &live_blocks, compare_ranges);
}

/* Destroying a context frees its events, but not its mappings. */
static void discard_blocks(struct heap *heap)
{
    TAILQ_CONCAT(&heap->live, &heap->cached, link);
    for (struct block *block; (block = TAILQ_FIRST(&heap->live));) {
        TAILQ_REMOVE(&heap->live, block, link);
        heap_remove(block);
        block->event = NULL;
        block_destroy(block);
    }
}

bool heap_has_ended(const struct heap *heap)
{
    unsigned long long id = heap->id;
    cuda_result result = driver.context_id(heap->context, &id);
    return result == CUDA_INVALID_CONTEXT || result == CUDA_CONTEXT_DESTROYED || id != heap->id;
}

static void set_up(struct heap *heap)
{
    struct cuda_allocation kind = {CUDA_ALLOCATION_PINNED, .location.type = CUDA_LOCATION_DEVICE};
    size_t page, memory;
    TAILQ_INIT(&heap->live);
    TAILQ_INIT(&heap->cached);
    if (driver.context_device(&kind.location.device) ||
        driver.granularity(&page, &kind, CUDA_GRANULARITY_MINIMUM) ||
        driver.device_memory(&memory, kind.location.device) ||
        driver.create_stream(&heap->stream, CUDA_STREAM_NON_BLOCKING) || !poison_prepare(heap))
        return;
    heap->device = kind.location.device;
    heap->page = page;
    heap->waste_limit = memory / WASTE_LIMIT_DIVISOR;
    driver.default_pool(&heap->pool, heap->device);
}

struct heap *heap_of(void *context, bool creates)
{
    unsigned long long id;
    if (driver.context_id(context, &id))
        return NULL;
    struct heap *heap = heaps;
    while (heap && heap->context != context)
        heap = heap->next;
    if (heap && heap->id == id)
        return heap->page ? heap : NULL;
    if (!creates)
        return NULL;
    if (heap) {
        discard_blocks(heap);
        *heap = (struct heap){context, id, .next = heap->next};
    } else if ((heap = malloc(sizeof *heap))) {
        *heap = (struct heap){context, id, .next = heaps};
        heaps = heap;
    } else {
        return NULL;
    }
    set_up(heap);
    return heap->page ? heap : NULL;
}
