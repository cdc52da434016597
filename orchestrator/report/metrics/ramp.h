/* Fitting a ramp: values that are level, then move steadily, and may then be level again. */
#pragma once

#include <stddef.h>

struct ramp {
    size_t start, end;    /* the last value at the old level, and the first at the new */
    double before, after; /* the two levels */
    double squares;       /* the sum of squared residuals */
    double explained;     /* how much less that sum is than for a constant */
};

/* The best ramp that is at least `shortest` runs long; `squares` is infinite if there is none. */
struct ramp ramp_fit(const double *values, size_t count, size_t shortest);
