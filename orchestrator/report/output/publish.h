/* What `run`, `dispatch` and `watch` do with a run that has ended. */
#pragma once

#include "base/terminal/terminal.h"
#include "orchestrator/history/retention.h"
#include "orchestrator/report/page/page.h"

struct publication {
    const char *project_folder; /* or "."; git is asked for commits there */
    const char *config;         /* --config as it was given, or NULL; for commands in the report */
    const char *database;       /* --db, or NULL for the project's .gridci/history.db */
    const char *folder;         /* for report_write; NULL for .gridci/report */
    struct retention retention;
    struct terminal *terminal; /* gets the urgent findings and the page's path; or NULL */
    bool failures_shown;       /* on the terminal already; repeated only to compare with a base */

    /* Set by report_publish. */
    const char *page;
    const struct value *document; /* what report.json holds */
};

/*
 * Records the run in the history, and writes its reports. Doing so again, with more tries or the
 * same, is harmless. A history that cannot be used is a warning: the run is then reported alone.
 */
bool report_publish(struct matrix_run *run, struct publication *publication, struct error *error);

/* Writes report.html, report.json and report.md; and junit.xml, unless `run` is NULL. */
bool report_write(const struct report *report, const struct page_options *options,
                  const struct matrix_run *run, const char *folder, struct error *error);
