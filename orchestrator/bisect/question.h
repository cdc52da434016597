/* What a bisection is asked. */
#pragma once

#include "orchestrator/bisect/probe.h"

struct question {
    const char *good, *bad;      /* full ids */
    const char *cell;            /* as --cell takes it; NULL if it needs none */
    struct strings tests;        /* patterns; none for all */
    const char *metric;          /* a pattern for the one that got worse; NULL if a test fails */
    int attempts;                /* at each commit, or 0 for as many as are needed */
    const struct value *options; /* what `gridci test --options` takes, as a map */
};

/* All of it, to know the same question by. */
struct value *question_to_value(struct arena *arena, const struct question *question);

/* The --tests of one probe. */
struct strings question_tests(struct arena *arena, const struct question *question,
                              const struct probe *probe);

/* The --options of one probe; "" if there are none. */
const char *question_options(struct arena *arena, const struct question *question,
                             const struct probe *probe);
