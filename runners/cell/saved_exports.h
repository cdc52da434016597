/* The variables that a cell's set-up exported when it last ran here, for --no-setup. */
#pragma once

#include "runners/output/state.h"

/*
 * Saves the run's variables that are not in `before`; of secrets, only the names. Errors are
 * ignored.
 */
void saved_exports_write(struct run *run, const struct environment *before);

void saved_exports_restore(struct run *run);
