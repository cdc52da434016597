/* What a run's jobs uploaded: its plan, and the results by which its tries are judged. */
#pragma once

#include "orchestrator/dispatch/run_state.h"

/*
 * `ended` is when the plan job did. A plan that is absent or damaged is no error: it leaves the
 * run's `plan_problem`.
 */
bool artifacts_read_plan(struct run_state *state, struct remote_run *run, double ended,
                         struct error *error);

struct ended_job {
    const struct entry *entry;
    struct job_try *job_try;
};
struct ended_jobs ARRAY_OF(struct ended_job);

/* Gives each of these tries of the run its `upload`, fetched and read, if it has one. */
bool artifacts_assign(struct run_state *state, struct remote_run *run,
                      const struct ended_jobs *jobs, struct error *error);
