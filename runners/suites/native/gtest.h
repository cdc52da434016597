/* What gtest.c saw of a running process, for gtest_judge.c to use when it has exited. */
#pragma once

#include "runners/suites/native/batch.h"

#define GTEST_REPORT_FILE "gridci-report.xml"

struct gtest_progress {
    bool has_markers;
    /* How the names of the cases that are being set up begin: "" or "Suite."; otherwise NULL. */
    const char *setting_up;
    const char *foreign_case; /* a running case that is not one of the worker's jobs; or NULL */
    bool failing;             /* an assertion has failed since the last marker, outside any case */

    /* The output around such a failure, or NULL. */
    const char *set_up_failure; /* of the present test suite */
    const char *stray_failure;  /* the first of a tear-down, or of the global set-up */
};

/* NULL if the batch has no case of that name. */
struct batch_member *gtest_find_member(const struct batch *batch, const char *name);

void gtest_judge(struct batch *batch, const struct process_end *end, struct attempt *attempt);
