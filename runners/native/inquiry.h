/* Asking users' programs what tests they have: several at once, each under a deadline. */
#pragma once

#include "base/child.h"
#include "runners/suite.h"

struct inquiry {
    const char *name; /* for its log */
    struct command command;
    struct buffer *answer; /* gets all of its output; may be NULL */

    struct attempt attempt; /* how it ended */
    struct child child;
};

/* Those that the run ends before are interrupted. Each needs inquiry_close afterwards. */
void inquiries_run(struct suite_run *suite, struct inquiry *inquiries, size_t count);

/* Saves its output in the attempt's log, unless the attempt passed, and frees it. */
void inquiry_close(struct suite_run *suite, struct inquiry *inquiry);
