/* One number that a test has measured. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

struct metric {
    const char *name;
    const char *unit;
    double value;
    double spread; /* NaN if it was not given */
    bool higher_is_better;
};
struct metrics ARRAY_OF(struct metric);

/* Sorts the values in place. NaN if there are none. */
double metric_median(double *values, size_t count);
