/* A report on a terminal or in a log. */
#pragma once

#include "base/terminal/terminal.h"
#include "orchestrator/report/report.h"

enum report_detail {
    REPORT_BRIEF, /* after a run, which has shown its cells and logs already */
    REPORT_USUAL,
    REPORT_FULL,
};

void report_print(const struct report *report, enum report_detail detail,
                  struct terminal *terminal);
