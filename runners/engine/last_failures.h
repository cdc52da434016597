/*
 * What --failed repeats. A test stays on a results folder's list until it has run again, so neither
 * a run of other tests nor a failed build loses it.
 */
#pragma once

#include "runners/output/state.h"

struct last_failures {
    struct strings ids;
    int seed; /* of the latest run in which any failed, or 0 */
};

/* Empty if the folder has none, or cannot be read. */
struct last_failures last_failures_read(struct arena *arena, const char *folder);

/* Call it at the end of a run, while its folder is still locked. */
void last_failures_save(struct run *run);
