/* How often a test fails, as --repeat N --keep-going measures it. */
#pragma once

#include "results/cell.h"

struct failure_rate {
    size_t failures, runs; /* no runs: it was not measured */
    double low, high;      /* Wilson's 95% interval */
};

struct failure_rate failure_rate_of(const struct test *test);

/* Such as "failed 7 of 100 runs: 7% (95% interval: 3.4% to 14%)". */
const char *failure_rate_text(struct arena *arena, struct failure_rate rate);
