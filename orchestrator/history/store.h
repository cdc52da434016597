/* Writing one try at a cell into the history. */
#pragma once

#include "orchestrator/history/database.h"
#include "results/run.h"

/* If the run has that try already, only the facts of its job are brought up to date. */
void store_result(struct database *history, int64_t run, const struct cell_result *result);

/* Writes the tests and problems of the result whose row is `row`. */
void store_tests(struct database *history, int64_t run, int64_t row,
                 const struct cell_result *result);

/* Stores a text once, and returns its row; 0 for an empty text. */
int64_t store_text(struct database *history, struct parameter value);
