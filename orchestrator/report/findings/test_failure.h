/* A cell's tests that fail in the last run or have been fixed, and whether that is new. */
#pragma once

#include "orchestrator/report/findings/cause.h"

enum failure_kind { FAILURE_NEW, FAILURE_FLAKY, FAILURE_OLD, FAILURE_FIXED, FAILURE_KINDS };

struct test_failure {
    enum failure_kind kind; /* only a pull request has flaky ones */
    struct track *track;
    size_t test;
    ptrdiff_t before, after; /* the last run in the old state, and the first in the new */
    ptrdiff_t last_failed;   /* the latest run in which it failed */
    bool not_retested;       /* the last run did not get to the test */
    struct cause cause;
    const char *runner;  /* on which alone it fails, or NULL */
    const char *on_base; /* how the test fails on a pull request's base, or NULL */
};
struct test_failures ARRAY_OF(struct test_failure);

void test_failures_find(struct report *report, struct track *track, struct test_failures *failures);
