/* Each test on each cell that fails in the last run, or has stopped failing; and whose that is. */
#pragma once

#include "orchestrator/report/findings/cause.h"

enum hit_kind { HIT_NEW, HIT_FLAKY, HIT_STILL, HIT_FIXED, HIT_KINDS };

struct hit {
    enum hit_kind kind; /* only a pull request has flaky ones */
    struct track *track;
    size_t test;
    ptrdiff_t before, after; /* it turned after the one run, and by the other */
    ptrdiff_t seen;          /* the latest run in which it failed */
    bool untried;            /* in the last run */
    struct cause cause;
    const char *runner;  /* on which alone it fails, or NULL */
    const char *on_base; /* how a pull request's base goes wrong there, or NULL */
};
struct hits ARRAY_OF(struct hit);

void hits_find(struct report *report, struct track *track, struct hits *hits);
