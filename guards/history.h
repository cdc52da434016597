/* In a traced rerun: a block's history, found by copying it to the host. These need the lock. */
#pragma once

#include "guards/block.h"

enum { NAME_SIZE = 200 };

/* Notes where the program has just allocated it. */
void history_begin(struct block *block);

/* Such as "an allocation of 4000 bytes made at test_add.py:12". It lasts until the next call. */
const char *history_describe(const struct block *block);

/*
 * Reports overwrites and unwritten bytes, after `kernel` has used the block or, with NULL, at any
 * time.
 */
void history_update(struct block *block, const char *kernel, void *stream);
