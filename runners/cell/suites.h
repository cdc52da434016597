/* A cell's suites, one after another. */
#pragma once

#include "runners/cell/steps.h"

/* Lists and runs each. It fills in their paths, so the run's cell must be one of cell_copy's. */
void suites_run(struct run *run, struct step_processes *processes);
