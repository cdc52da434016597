/* A report as one HTML file that needs nothing else. */
#pragma once

#include "orchestrator/report/report.h"

/* To stay under 5 MB it leaves out the oldest logs first, then attempts, and then runs. */
void page_add(const struct report *report, struct buffer *page);
