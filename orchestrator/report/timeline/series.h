/* Each metric through the runs. */
#pragma once

#include "orchestrator/report/timeline/timeline.h"

enum { RUNS_OF_A_SERIES = 90 };

struct point {
    ptrdiff_t run;
    double value;
    const char *runner; /* "" if it is not known */
};

/* A metric on one cell, with the model of device and the unit that it had last. */
struct series {
    const struct track *track;
    size_t number;
    const struct past_metric *metric;
    const char *device;
    struct ARRAY_OF(struct point) points; /* oldest first; there is at least one */

    /* The logarithms of its values, as if one runner had measured all; NULL if one is negative. */
    const double *levels;
    double zero; /* the level that stands for a value of 0 */

    /* Set once it has been judged. */
    ptrdiff_t step;    /* the run in which it changed, or began to; or NO_RUN */
    const char *trend; /* the key of the section that says so */
};
struct series_list ARRAY_OF(struct series);

/* Those that have a point in the recent runs. */
struct series_list series_load(const struct timeline *timeline);

static inline const struct point *series_last(const struct series *series)
{
    return &series->points.items[series->points.count - 1];
}

/* The index of the first point from `run` on, or else of the last. */
size_t series_point_from(const struct series *series, ptrdiff_t run);

/* From one level to another: above 1 is better. */
double series_speed_up(const struct series *series, double before, double after);
