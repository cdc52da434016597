/* What the cells of a run have to show besides their verdicts. */
#pragma once

#include "base/terminal/terminal.h"
#include "results/run.h"

/*
 * Prints failure rates, the first measured values or with `verbose` all, and with `logs` the output
 * of the tests that passed.
 */
void output_print(const struct matrix_run *run, bool verbose, bool logs, struct terminal *terminal);
