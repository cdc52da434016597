/* What failures have in common. */
#pragma once

#include "orchestrator/report/section.h"

struct cause {
    struct past_attempt failure; /* it always has a message */
    const char *pattern; /* that without the test's name, temporary paths, and numbers but codes */
};

/* Why the test, or WHOLE_CELL, failed in that square. */
struct cause cause_find(const struct timeline *timeline, struct arena *arena,
                        const struct square *square, size_t test);

/*
 * Says which matrix values the `failing` cells share that those `passing` the same tests lack,
 * as "only backend: cute". It says nothing if no one value and no two set them apart.
 */
void cause_describe_matrix(struct report *report, const struct tracks *failing,
                           const struct tracks *passing, struct finding *finding);
