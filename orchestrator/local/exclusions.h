/*
 * Only a cell's job gives it its runner, its container and what Prepare installs. Cells that differ
 * in nothing else are one and the same test on this machine, and must not each count as passed.
 */
#pragma once

#include "orchestrator/local/local.h"

/* Gives each such cell but the first a `reason` not to run. */
void duplicates_leave_out(struct arena *arena, struct local_cells *cells);
