/* Writing the history. Everything here runs within a transaction of the caller's. */
#pragma once

#include "base/timestamp.h"
#include "orchestrator/history/database.h"
#include "results/run.h"

#define HISTORY_FILE "history.db"

/* Results that name no run, and began further apart than this, are of two runs. */
enum { LONGEST_RUN = SECONDS_PER_DAY / 2 };

/* Opens or creates the history, with its folder. A NULL `path` gives an empty one in memory. */
bool history_open(struct database *history, const char *path, struct error *error);

/* Opens a copy in memory, so that the file is only read. */
bool history_open_copy(struct database *history, const char *path, struct error *error);

/* Adds what the history lacks of the run, and sets its row. */
void history_record(struct database *history, struct matrix_run *run);

/*
 * Adds one result, unless it is there already, to the run that it names. A result that names none
 * joins the nearest run of its commit that began within 12 hours and still lacks its cell.
 */
void history_import(struct database *history, struct cell_result *result);

/* The last attempt of a run on GitHub that has been fetched completely; 0 if none. */
int history_fetched_attempt(struct database *history, const char *key);
void history_set_fetched(struct database *history, const char *key, int attempt);
