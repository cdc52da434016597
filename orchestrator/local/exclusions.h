/*
 * Only a cell's job gives it its runner, its container and what Prepare installs. Cells that differ
 * in nothing else are one and the same test on this machine, and must not each count as passed.
 */
#pragma once

#include "orchestrator/local/local.h"

/* Gives a `reason` not to run to each such cell but the first, and to those for another system. */
void exclusions_apply(struct arena *arena, struct local_cells *cells);
