/* What failures have in common. */
#pragma once

#include "orchestrator/report/section.h"

struct cause {
    struct past_attempt failure; /* always with a message */
    const char *pattern; /* the message without the test's name, temporary paths and most numbers */
};

/* Why the test, or WHOLE_CELL, failed in that square. */
struct cause cause_find(const struct timeline *timeline, struct arena *arena,
                        const struct square *square, size_t test);

/*
 * Adds a fact such as "only backend: cute": the matrix values that all `failing` cells have and
 * no `passing` cell has. Adds nothing unless one or two values tell them apart.
 */
void cause_describe_matrix(struct report *report, const struct tracks *failing,
                           const struct tracks *passing, struct finding *finding);
