/* The run that a user means by an id, an address, a pull request, a branch, or nothing. */
#pragma once

#include "orchestrator/dispatch/follow.h"

struct run_query {
    const char *name;     /* NULL for the commit that is checked out */
    const char *workflow; /* NULL for gridci's, or else the only one that ran */
    const char *folder;   /* in the user's checkout, if there is one */
};

/* The address of the repository, if `name` is that of a run or a pull request; or NULL. */
const char *locate_repository(struct arena *arena, const char *name);

/* The run's JSON. For a commit that has just been pushed it waits a few seconds. */
const struct value *locate_run(struct follower *follower, const struct run_query *query,
                               struct error *error);
