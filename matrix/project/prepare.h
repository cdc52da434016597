/* The Prepare action: the project's own steps, which a cell's job runs before its tests. */
#pragma once

#include "matrix/project/cell.h"

#define PREPARE_FILE ".github/actions/gridci-prepare/action.yml" /* from the repository's root */

/* Those of the cell's matrix values that the action reads, as a map. */
const struct value *prepare_read_values(struct arena *arena, const struct cell *cell);
