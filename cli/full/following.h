/* What `dispatch` and `watch` share: all but how they come by their run. */
#pragma once

#include "cli/core/command.h"
#include "matrix/project/project.h"
#include "orchestrator/dispatch/temporary.h"

struct following {
    struct invocation *invocation;
    const char *folder;       /* the project's, or else the current one */
    const char *records;      /* where dispatches are recorded */
    struct project project;   /* it has no cells if there is no project file */
    struct settings settings; /* the project's, under the options */
    bool cancel_on_stop;
    struct temporary_branch branch; /* for --worktree */

    struct loop loop;
    struct github github;
    struct follower follower;
};

/* Given `invocation`, fills in the rest. `github` is the caller's to close, whatever comes of it.
 */
bool following_connect(struct following *following, const char *repository, struct error *error);

/* Puts the run to follow on the run state. Returning true without one means that there is no work.
 */
typedef bool following_start(struct following *following, struct error *error);

/* Connects to `repository` (may be NULL), calls `start`, follows its run, and reports. */
bool following_run(struct invocation *invocation, const char *repository, following_start *start,
                   struct error *error);
