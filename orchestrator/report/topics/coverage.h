/* Which tests work where: groups of tests by the values of one matrix axis. */
#pragma once

#include "orchestrator/report/report.h"
#include "orchestrator/report/topics/groups.h"

/* Each test's latest status on one cell. Earlier runs fill the gaps of one that stopped early. */
struct latest_marks {
    const struct track *track;
    ptrdiff_t from;   /* the oldest run that is used */
    char *marks;      /* by test */
    int64_t *reasons; /* for the skips, likewise; see archive_text */
};
struct latest_marks_list ARRAY_OF(struct latest_marks);

/* Of the cells that have a result in the recent runs. */
struct latest_marks_list coverage_latest_marks(const struct report *report);

/* The cells that have one value, taken together. */
struct slice {
    const char *value;
    char *marks;
    int64_t *reasons;
};
struct slices ARRAY_OF(struct slice);

/* Sorted by value. */
struct slices coverage_slices(const struct report *report,
                              const struct latest_marks_list *all_latest, const char *axis);

/* Checks that some cell has the axis. NULL stands for the cells themselves. */
bool coverage_check_axis(const struct report *report, const char *axis, struct error *error);

/* A report on the same runs as `source`, which need only have been started. */
struct report coverage_table(const struct report *source, const char *axis,
                             const struct groups *groups);
