/* The commit and the workflow that a run will see, which need not be those in the checkout. */
#pragma once

#include "base/terminal/terminal.h"
#include "matrix/workflow/workflow.h"
#include "orchestrator/github/client.h"

struct source {
    /* Set by the owner. */
    const char *folder; /* in the user's checkout, if there is one */
    const char *name;   /* of the workflow's file */
    const char *ref;    /* NULL becomes the branch that is checked out, or else the default one */
    bool tests_another; /* commit than the ref's, so that the checkout's is of no account */

    const char *commit; /* "" if the server does not show it */
    const struct workflow *workflow;
};

/*
 * Asks the server. If that shows the token no files, the checkout's workflow is used. Warns on
 * `terminal` of that, and of what the checkout has that the run will not see.
 */
bool source_read(struct github *github, struct arena *arena, struct source *source,
                 struct terminal *terminal, struct error *error);

/* Where the server has a branch or tag; "" if it shows none, and NULL if it cannot be asked. */
const char *source_commit_of(struct github *github, struct arena *arena, const char *ref,
                             struct error *error);
