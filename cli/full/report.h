/* What the parts of `gridci report` share. */
#pragma once

#include "cli/core/command.h"
#include "orchestrator/history/retention.h"
#include "results/run.h"

enum format {
    FORMAT_TERMINAL,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_TIMINGS,
    FORMAT_COVERAGE,
    FORMAT_COST
};

struct reporting {
    struct invocation *invocation;
    enum format format;
    const char *project_folder;
    struct project project;
    struct retention retention;
    struct strings secrets;
    struct database *history;
    struct matrix_run imported; /* it has a row if all that was imported is one run */
};

/* Makes the report from the history as it now is, and writes it. */
bool report_on_history(struct reporting *job, struct error *error);
