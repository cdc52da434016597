/* Dynamic shared memory on the CPU, with no access from the first page after its end. */
#pragma once

#include "base/error.h"

/* Each `slot`, from 0 to MOST_STREAMS, always has the same address. NULL on failure. */
void *shared_memory_resize(int slot, unsigned size, struct error *error);
