#include "guards/block.h"

#include <stdlib.h>

#include "guards/report.h"

enum { MOST_PEERS = 64 };

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* Enabling peer access does nothing for mapped memory, so every peer has it from the start. */
static cuda_result grant_access(const struct block *block)
{
    struct cuda_access access[MOST_PEERS];
    size_t count = 0;
    int devices = 0, own = block->heap->device;
    driver.device_count(&devices);
    for (int device = 0; device < devices && count < MOST_PEERS; device++) {
        int can = device == own;
        if (can || (!driver.can_reach_peer(&can, device, own) && can))
            access[count++] =
                (struct cuda_access){{CUDA_LOCATION_DEVICE, device}, CUDA_ACCESS_READ_WRITE};
    }
    return driver.set_access(block->base, block->mapped, access, count);
}

static bool map_pages(const struct block *block)
{
    struct cuda_allocation kind = {CUDA_ALLOCATION_PINNED,
                                   .location = {CUDA_LOCATION_DEVICE, block->heap->device}};
    unsigned long long pages;
    if (driver.create_pages(&pages, block->mapped, &kind, 0))
        return false;
    bool mapped = !driver.map(block->base, block->mapped, 0, pages, 0);
    driver.release_pages(pages); /* they last as long as the mapping */
    return mapped && !grant_access(block);
}

void block_destroy(struct block *block)
{
    size_t page = block->heap->page;
    if (block->event)
        driver.destroy_event(block->event);
    driver.unmap(block->base, block->mapped);
    driver.release_addresses(block->base - page, block->mapped + 2 * page);
    free(block->history);
    free(block);
}

static struct block *create(struct heap *heap, size_t mapped)
{
    device_address reserved;
    struct block *block = malloc(sizeof *block);
    if (!block || driver.reserve_addresses(&reserved, mapped + 2 * heap->page, 0, 0, 0)) {
        free(block);
        return NULL;
    }
    *block = (struct block){heap, reserved + heap->page, mapped};
    if (map_pages(block) && !driver.create_event(&block->event, CUDA_EVENT_NO_TIMING))
        return block;
    block_destroy(block);
    return NULL;
}

static void remove_cached(struct block *block)
{
    TAILQ_REMOVE(&block->heap->cached, block, link);
    block->heap->cached_bytes -= block->mapped;
}

void blocks_trim(struct heap *heap, size_t kept)
{
    for (struct block *oldest = TAILQ_LAST(&heap->cached, blocks), *next; oldest; oldest = next) {
        if (heap->cached_bytes <= kept ||
            (kept ? driver.query_event : driver.synchronize_event)(oldest->event))
            return;
        next = TAILQ_PREV(oldest, blocks, link);
        remove_cached(oldest);
        block_destroy(oldest);
    }
}

/* Skips blocks that another stream still uses, as reusing one would serialise the streams. */
static struct block *find_cached(struct heap *heap, size_t mapped, size_t exact_size, void *stream)
{
    struct block *block;
    TAILQ_FOREACH (block, &heap->cached, link)
        if (block->mapped >= mapped && block->mapped <= mapped + mapped / 4 &&
            (!exact_size || block->size == exact_size) &&
            (block->stream == stream || !driver.query_event(block->event)))
            return block;
    return NULL;
}

static struct block *find_or_create(struct heap *heap, size_t mapped, size_t size, void *stream)
{
    struct block *block =
        guard_mode == GUARDS_UNPOISONED ? find_cached(heap, mapped, size, stream) : NULL;
    if (block || (block = find_cached(heap, mapped, 0, stream))) {
        remove_cached(block);
        /* One handle may stand for several streams, in turn or in different threads. */
        driver.wait_for_event(stream, block->event, 0);
        return block;
    }
    blocks_trim(heap, heap->waste_limit);
    if ((block = create(heap, mapped)))
        return block;
    blocks_trim(heap, 0);
    return create(heap, mapped);
}

struct block *block_acquire(struct heap *heap, size_t size, void *stream)
{
    size_t padding = guard_mode == GUARDS_PADDED ? heap->page : 0;
    size_t room = round_up(size, BLOCK_ALIGNMENT) + padding;
    struct block *block = find_or_create(heap, round_up(room, heap->page), size, stream);
    if (!block)
        return NULL;
    block->start = block->base + block->mapped - room;
    heap->unused_bytes += block->mapped - size;
    TAILQ_INSERT_HEAD(&heap->live, block, link);
    return block;
}

void block_release(struct block *block, void *stream)
{
    struct heap *heap = block->heap;
    driver.record_event(block->event, stream);
    block->stream = stream;
    heap->unused_bytes -= block->mapped - block->size;
    heap->cached_bytes += block->mapped;
    TAILQ_REMOVE(&heap->live, block, link);
    TAILQ_INSERT_HEAD(&heap->cached, block, link);
}
