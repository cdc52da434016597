/* What a run's jobs uploaded: its plan, and the results by which its trials are judged. */
#pragma once

#include "orchestrator/dispatch/board.h"

/* A plan that is absent or damaged is no error: it leaves the run's `plan_problem`. */
bool deliveries_read_plan(struct board *board, struct board_run *run, struct error *error);

/*
 * Judges each trial that has ended badly. With `passes` it judges the others as well, but only once
 * their run has ended, so that a poll in which cells merely pass takes no further request.
 */
bool deliveries_judge(struct board *board, bool passes, struct error *error);
