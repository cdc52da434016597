/* The heaps of a process, one for each context, and the lock that any thread takes to use them. */
#pragma once

#include "guards/block.h"

void heap_lock(void);
void heap_unlock(void);

/* These need the lock. */
extern struct heap *heaps;
extern uint64_t last_block; /* its serial number */

/* The current context's heap. NULL if it cannot be guarded, or has none and `creates` is false. */
struct heap *heap_of(void *context, bool creates);

/* The live block that holds the address, or ends at it. */
struct block *heap_find(device_address address);
bool heap_add(struct block *block);
void heap_remove(struct block *block);

/* These need no lock. */
bool heap_has_ended(const struct heap *heap);
bool stream_is_capturing(void *stream);
void context_pop(void);
