/*
 * `against`: a cell's metrics beside those of another commit. Around an ordinary run of the cell:
 *
 *   before its set-up   the old side is set up. So what the two share is left as the cell has it.
 *   before its suites   each side is warmed up, which shows what it measures and whose code it
 *                       runs. Then they are measured in turns.
 *   before its gates    the metrics are judged. The suites came last, so their reports are whole.
 */
#pragma once

#include "runners/output/run.h"

/* As run_cell. For a cell without `against` it does nothing more. */
bool compare_run_cell(struct arena *arena, struct supervisor *supervisor, const struct cell *cell,
                      const struct run_options *options, struct cell_result *result,
                      struct error *error);
