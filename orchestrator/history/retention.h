/* What a project asks of its history: how long to keep logs, and what to keep out of them. */
#pragma once

#include "matrix/project/project.h"
#include "orchestrator/history/database.h"

struct keeping {
    const struct project *project; /* NULL if there is no project file */
    bool unreadable;               /* there is one, but its settings are not known */
    const struct settings *options;
};

/* The values to hide, from this process's environment. */
struct strings keeping_secrets(struct arena *arena, const struct keeping *keeping);

/*
 * Drops the logs that are more than their cell's keep-logs older than the newest run that has
 * begun. Without a project file, the setting is the one that the history was last pruned by.
 * Tests' times go after 100 days. It runs within a transaction of the caller's.
 */
void keeping_prune_history(struct database *history, const struct keeping *keeping);

/* Removes what `dispatch` and `watch` put under .gridci/runs, once no cell keeps logs so long. */
void keeping_prune_runs(const char *project_folder, const struct keeping *keeping);
