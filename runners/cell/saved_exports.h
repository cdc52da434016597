/* The variables that a cell's set-up exported when it last ran here, for --no-setup. */
#pragma once

#include "runners/output/state.h"

/* Saves those of the run's that `before` lacks, of secrets only the names. A failure is ignored. */
void remembered_save(struct run *run, const struct environment *before);

void remembered_restore(struct run *run);
