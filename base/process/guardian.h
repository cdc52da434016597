/*
 * No process outlives a run, even one that ends in SIGKILL. For that a run is two processes, each
 * of which adopts orphans and cleans up after the other:
 *
 *   the guardian     the process that the user started. It passes signals on, and waits.
 *     the supervisor   does the work, in a session of its own, so that killing the user's process
 *       its children     group leaves it alive to clean up.
 *
 * Only an ancestor can find a process that has detached and cleared its environment, which is why
 * the guardian is the supervisor's parent and not its child.
 */
#pragma once

#include "base/process/loop.h"

struct supervisor {
    struct loop loop;
    const char *scratch; /* a private folder that is removed when the run ends, however it does */

    struct watch lifeline;
};

/*
 * Returns true in the supervisor, with its loop open. The calling process becomes the guardian and
 * does not return: it exits with the supervisor's status.
 */
bool guardian_start(struct arena *arena, struct supervisor *supervisor, struct error *error);
