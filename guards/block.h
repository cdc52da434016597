/*
 * Each allocation has pages of its own, and ends as near to their end as its alignment allows:
 *
 *     | unmapped | unused | margin | the program's bytes | slack | unmapped |
 *
 * The margin, the program's bytes and the slack start out as poison. An access past the slack
 * faults. A write to the margin or the slack is found by the poison that it has replaced.
 */
#pragma once

#include <sys/queue.h>

#include "guards/driver.h"

enum { BLOCK_ALIGNMENT = 256, BLOCK_MARGIN = 4096 }; /* the first is what CUDA promises */

struct block {
    struct heap *heap;
    device_address base;
    size_t mapped;

    device_address start;
    size_t size;
    uint64_t serial; /* from 1, in the order of allocation */
    bool is_stream_ordered;
    struct history *history; /* while tracing; see history.h */

    /* For a cached block: the stream that it was freed in, and an event after its last use. */
    void *stream, *event;
    TAILQ_ENTRY(block) link;
};
TAILQ_HEAD(blocks, block);

/* The blocks of one context. */
struct heap {
    void *context;
    unsigned long long id; /* another after a reset, though the handle is the same */
    int device;
    size_t page;        /* 0 if this context cannot be guarded */
    size_t waste_limit; /* for unused parts of blocks, and again for cached blocks */
    void *stream;       /* of our own */

    struct blocks live, cached; /* the latest first */
    size_t unused_bytes, cached_bytes;

    void *pool;          /* the default one, whose statistics count what it would have held */
    uint64_t used, peak; /* of stream-ordered blocks */

    void *checker;                /* the kernel of check.ptx */
    volatile uint64_t *overwrite; /* where that reports, in the host's memory */
    struct heap *next;
};

/* These need the heap's context to be current. */

/* A cached block that `stream` may use from now on, or else a new one; NULL if memory is short. */
struct block *block_acquire(struct heap *heap, size_t size, void *stream);

/* Caches the block, for reuse once the work that is now in `stream` has finished. */
void block_release(struct block *block, void *stream);

/* Unmaps cached blocks until at most `kept` bytes remain, or the oldest is still in use. */
void blocks_trim(struct heap *heap, size_t kept);

/* Unmaps and frees one that is in no list. Nothing may be using it. */
void block_destroy(struct block *block);
