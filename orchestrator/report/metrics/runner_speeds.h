/* Runners with one model of GPU still differ in clocks, cooling and host. */
#pragma once

#include <stddef.h>

/*
 * Subtracts from each logarithm its runner's offset, which is estimated from the runs where the
 * cell moved between runners. A runner needs two such moves, as one may coincide with a change of
 * the code.
 */
void runner_speeds_remove(double *values, const char *const *runners, size_t count);
