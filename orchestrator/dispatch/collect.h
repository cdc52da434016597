/* From runs that have ended on GitHub to what the history and the report take. */
#pragma once

#include "orchestrator/dispatch/run_state.h"

/* Adds every try on a run state whose runs have ended and been judged. `run` has its arena. */
void collect_run(const struct run_state *state, struct matrix_run *run);

/* The same for one run's JSON, reading the rest from GitHub. Artifacts go under `folder`. */
bool collect_finished_run(struct github *github, const struct value *run_json, const char *folder,
                          struct matrix_run *run, struct error *error);
