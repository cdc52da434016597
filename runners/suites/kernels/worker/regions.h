/* Device memory, kept from case to case: mapping it anew would cost more than a small case. */
#pragma once

#include "device/executor.h"

/* Gets at least `size` bytes on that device, with a fence after them if that is wanted. */
bool regions_acquire(const struct executor *executor, int device, size_t size, bool fence,
                     struct region *region, struct error *error);

/* Returns every region to the pool. */
void regions_release_all(const struct executor *executor);
