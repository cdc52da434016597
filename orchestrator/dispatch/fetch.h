/* Taking a workflow's past runs from GitHub into the history. */
#pragma once

#include "orchestrator/github/client.h"
#include "orchestrator/history/database.h"

struct fetch {
    struct github *github;
    const char *workflow; /* by its file's name */
    const char *folder;   /* artifacts are unpacked under it, and removed again */
    const struct strings *secrets;

    /* Set by fetch_runs. */
    size_t taken;
    size_t deferred; /* older runs, for which this call had no requests left */
};

/*
 * Records, newest first and each in a transaction of its own, the runs that have ended and that the
 * history lacks; and the cells of the run that this process is a job of. Never a fork's.
 */
bool fetch_runs(struct database *history, struct fetch *fetch, struct error *error);
