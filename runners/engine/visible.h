/* Which devices a worker sees. */
#pragma once

#include "runners/engine/scheduler.h"
#include "runners/output/state.h"

/* Whether `environment` selects other devices than the health check saw, and numbered. */
bool visible_has_own_mask(const struct run *run, const struct environment *environment);

/*
 * Makes the worker's own devices visible first and then, unless it is to see only those, the other
 * healthy ones in rotation. If it would inherit just that, no variable changes. Returns the set.
 */
device_set visible_arrange(const struct run *run, const struct worker_queue *queue,
                           struct arena *arena, struct environment *environment);
