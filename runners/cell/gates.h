/* What fails a cell besides its tests. Each gate that does not hold is a problem. */
#pragma once

#include "runners/engine/suite.h"

void gates_check_suite(const struct suite_run *suite);

/* True if the cell tested nothing but other cells may have; the whole run then decides. */
bool gates_check_cell(struct run *run);
