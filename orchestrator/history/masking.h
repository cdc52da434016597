/* Hiding secrets, and the password of any URL, before the history or a report gets a result. */
#pragma once

#include "matrix/project/project.h"
#include "results/run.h"

/* The secrets in this process's environment. `project` may be NULL. */
struct strings mask_find_secrets(struct arena *arena, const struct project *project);

/* Masks what the cell and its tests wrote: logs, messages, ids, properties and versions. */
void mask_output(struct arena *arena, const struct strings *secrets, struct cell_result *result);

/*
 * Names and matrix values identify cells, and one cell's pass must never replace another's failure.
 * So texts that differ stay different: the second that would be masked as "***" becomes "*** #2".
 * Starts as `{arena, secrets}`, and serves one whole import.
 */
struct name_masker {
    struct arena *arena;
    const struct strings *secrets;
    struct ARRAY_OF(struct masked_name) seen;
};

/* NULL for NULL. */
const char *mask_name(struct name_masker *masker, const char *name);

/* Masks the cell's name, shard, matrix values and options. Match it with its plan first. */
void mask_cell(struct name_masker *masker, struct cell_result *result);

/* Calls mask_cell for each result, and masks the names of the run's other jobs. */
void mask_run_names(struct name_masker *masker, struct matrix_run *run);

/* Masks both the output and the names of a whole run. */
void mask_run(const struct strings *secrets, struct matrix_run *run);
