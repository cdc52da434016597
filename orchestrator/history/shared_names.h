/* Cells that share a name. Reports identify cells by name, so each gets a title from its values. */
#pragma once

#include "orchestrator/history/database.h"
#include "results/run.h"

struct shared_name {
    const char *name;
    const struct value *matrix;
    const char *title; /* such as "test [py=3.12]" */
};
struct shared_names ARRAY_OF(struct shared_name);

/* Searches all runs, so that a cell keeps its title in a run that lacks the others. */
struct shared_names shared_names_find(struct arena *arena, struct database *history);

/* Replaces the names of the run's results by their titles. */
void shared_names_rename(const struct shared_names *shared_names, struct matrix_run *run);

/* What --cell takes for a result that may have been renamed. */
const char *shared_names_argument(struct arena *arena, const struct shared_names *shared_names,
                                  const struct cell_result *result);
