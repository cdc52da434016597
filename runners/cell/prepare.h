/* What comes before a cell's suites, before each of them, and after them all. */
#pragma once

#include "runners/cell/steps.h"

/* `setup`, `activate` and `checks`. A step that fails is a problem, and halts the run. */
void prepare_cell(struct run *run, struct step_processes *processes);

/*
 * Runs the suite's own `activate`, which changes the run's environment, and expands the variables
 * in its paths. If either fails that is a problem, and the other suites may still run.
 */
bool prepare_suite(struct run *run, struct step_processes *processes, struct suite *suite);

/* Runs every step of `teardown`, even after a failure, unless another signal arrives. */
void prepare_tear_down(struct run *run, struct step_processes *processes);
