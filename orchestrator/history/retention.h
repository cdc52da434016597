/* Pruning old logs, times and downloads, as the setting keep-logs asks. */
#pragma once

#include "matrix/project/project.h"
#include "orchestrator/history/database.h"

struct retention {
    const struct project *project; /* NULL if there is no project file */
    bool unreadable;               /* there is a project file, but it has errors */
    const struct settings *options;
};

/*
 * Drops the logs that are more than their cell's keep-logs older than the newest run that has
 * begun. Without a project file, the setting is the one that the history was last pruned by.
 * Tests' times go after 100 days. It runs within a transaction of the caller's.
 */
void retention_prune_history(struct database *history, const struct retention *retention);

/* Removes what `dispatch` and `watch` put under .gridci/runs, once no cell keeps logs so long. */
void retention_prune_runs(const char *project_folder, const struct retention *retention);
