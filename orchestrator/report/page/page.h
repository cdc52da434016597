/* A report as one HTML file that needs nothing else. */
#pragma once

#include "orchestrator/report/report.h"
#include "orchestrator/report/topics/groups.h"

struct page_options {
    const char *axis; /* by which coverage is shown at first, or NULL */
    struct groups groups;
    double since; /* for the cost */
};

/* To stay under 5 MB, the page leaves out the oldest logs first, then attempts, times and runs. */
void page_add(const struct report *report, const struct page_options *options, struct buffer *page);
