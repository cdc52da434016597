/* What `gridci bisect` is asked, from its options, the project and the history. */
#pragma once

#include "cli/core/command.h"
#include "orchestrator/bisect/past.h"
#include "orchestrator/bisect/question.h"
#include "orchestrator/bisect/range.h"

struct asking {
    struct checkout *checkout; /* the caller's, which bisect_ask opens */
    struct project project;    /* zeroed for a command that runs here without one */
    const char *folder;        /* the project's, or else the current one */
    const struct cell *cell;
    struct past past;
    struct question question;
    struct range range;
};

bool bisect_ask(struct invocation *invocation, struct asking *asking, struct error *error);
