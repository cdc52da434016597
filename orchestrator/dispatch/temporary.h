/*
 * The temporary branch that holds a working tree while it is tested. Each has a folder under
 * .gridci/branches, made before the push and locked by its process, so that a later gridci can
 * remove the branch of one that was killed.
 */
#pragma once

#include "orchestrator/dispatch/follow.h"

struct temporary_branch {
    const char *project_folder;
    const char *name; /* NULL if there is none */
    const char *remote;
    const char *record;
    int lock;
};

/* Says what it sends. Where all can read the repository it needs `consent`, or a yes. */
bool temporary_push(struct follower *follower, struct temporary_branch *branch,
                    const struct strings *added, bool consent, struct error *error);

/* Cancels its unfinished runs, and deletes it. A failure is a warning, and is tried again later. */
void temporary_remove(struct follower *follower, struct temporary_branch *branch);

/* Leaves it for as long as a run of it is unfinished, to be deleted by a call after that. */
void temporary_leave(struct temporary_branch *branch);

/* Removes the branches of earlier calls, except that of an unfinished run which is followed. */
void temporary_sweep(struct follower *follower, const char *project_folder);
