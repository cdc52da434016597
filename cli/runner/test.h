/* What `gridci run` and `gridci build` share with `gridci test`. */
#pragma once

#include "cli/core/command.h"
#include "runners/output/run.h"

/* Fills in all but `out`. `project` may be NULL. */
bool run_options_from(struct invocation *invocation, const struct project *project,
                      const struct cell *cell, struct run_options *run_options,
                      struct error *error);

/* Only --repeat and --seed, which `dispatch` checks before it sends them. */
bool test_read_repeats(struct invocation *invocation, struct run_options *run_options,
                       struct error *error);

/* For --failed-step. */
struct steps test_failing_steps(struct arena *arena, const struct cell *cell, const char *name);

/* Outside a job, names the cell's matrix keys that the Prepare action would have acted on. */
void test_warn_of_prepare(struct invocation *invocation, const struct cell *cell);

/* For --json: the result in that folder. */
bool test_print_result(struct arena *arena, const char *out, struct error *error);
