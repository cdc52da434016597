/* Cells that share a name. Reports go by names, so each gets one of its own from its values. */
#pragma once

#include "orchestrator/history/database.h"
#include "results/run.h"

struct namesake {
    const char *name;
    const struct value *matrix;
    const char *title; /* such as "test [py=3.12]" */
};
struct namesakes ARRAY_OF(struct namesake);

/* Those of any run, so that a cell keeps its title in a run that lacks the others. */
struct namesakes namesakes_find(struct arena *arena, struct database *history);

/* Gives the run's results their titles for names. */
void namesakes_rename(const struct namesakes *namesakes, struct matrix_run *run);

/* What --cell takes for a result that may have been renamed. */
const char *namesakes_argument(struct arena *arena, const struct namesakes *namesakes,
                               const struct cell_result *result);
