/* Fills blocks with poison, and finds it overwritten without waiting for the device. */
#pragma once

#include "guards/block.h"

/*
 * A 16-bit word that makes a NaN in every floating-point format of 16 bits or more, and a negative
 * integer. Neighbours differ, or a kernel that copies one's slack to the other's would change none.
 */
static inline uint16_t poison_of(const struct block *block)
{
    return (uint16_t)(0xFFF0 + block->serial % 15);
}

/* Whether the block's fill has certainly finished, given that work up to `last_serial` has. */
static inline bool poison_is_filled(const struct block *block, uint64_t last_serial)
{
    return !block->is_stream_ordered || block->serial <= last_serial;
}

/* A part of a block that the program may not write. */
struct span {
    device_address start;
    uint64_t tag; /* twice the allocation's size, and 1 for its slack */
    uint32_t size, poison;
};

struct span poison_margin(const struct block *block);
struct span poison_slack(const struct block *block);

/* Loads the kernel that checks. */
bool poison_prepare(struct heap *heap);

/* Gives the block its new size and serial number, and fills it in `stream`. */
cuda_result poison_fill(struct block *block, size_t size, uint64_t serial, void *stream);

/* These only start a check, of one block or of all the live ones that have been filled. */
void poison_check(const struct block *block, void *stream);
void poison_check_live(const struct heap *heap, uint64_t last_serial);

/* Reports what the checks that have ended found, if anything. */
void poison_report(const struct heap *heap);
