/* `gridci run`: each cell that this machine has the devices for, one after another. */
#pragma once

#include "base/process/spawn.h"
#include "results/run.h"
#include "runners/output/run.h"

struct local_cell {
    const struct cell *cell;
    struct run_options options;      /* set by the caller */
    const struct command *container; /* likewise: what runs it in its image, or NULL */

    bool ran;
    struct cell_result result; /* if it ran */
    const char *reason;        /* if it did not */
};
struct local_cells ARRAY_OF(struct local_cell);

/* False, as for run_cell, only if a cell could not be started or saved, or none had failed. */
bool local_run(struct arena *arena, struct supervisor *supervisor, struct local_cells *cells,
               struct error *error);

/* Adds the cells to `run`, as the history will know them when it meets their files again. */
void local_collect(struct local_cells *cells, struct matrix_run *run);
