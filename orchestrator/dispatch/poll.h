/* Bringing a run state's runs and jobs up to date, in as few requests as that can take. */
#pragma once

#include "orchestrator/dispatch/run_state.h"

/* The run's own JSON. The run state does not change. */
const struct value *poll_get_run(struct github *github, struct arena *arena, int64_t id,
                                 struct error *error);

/* The number of a run's current attempt, from 1. */
int poll_attempt_of(const struct value *run_json);

/* Reads in the run's JSON, and reads its plan and the jobs of each attempt. */
bool poll_run(struct run_state *state, struct remote_run *run, const struct value *run_json,
              struct error *error);

/* Does that for each run that has not ended: one request, and one for each 100 jobs. */
bool poll_runs(struct run_state *state, struct error *error);
