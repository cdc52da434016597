/* What `gridci bisect` is asked, from its options, the project and the history. */
#pragma once

#include "cli/core/command.h"
#include "orchestrator/bisect/lookup.h"
#include "orchestrator/bisect/question.h"
#include "orchestrator/bisect/range.h"

struct bisect_input {
    struct checkout *checkout; /* the caller's, which bisect_read_input opens */
    struct project project;    /* zeroed for a command that runs here without one */
    const char *folder;        /* the project's, or else the current one */
    const struct cell *cell;
    struct lookup lookup;
    struct question question;
    struct range range;
};

bool bisect_read_input(struct invocation *invocation, struct bisect_input *input,
                       struct error *error);
