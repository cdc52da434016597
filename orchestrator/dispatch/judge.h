/* Gathers what is known of each job that has ended, and decides whose fault a failure is. */
#pragma once

#include "orchestrator/dispatch/run_state.h"

/*
 * Judges each try that has ended badly. With `passes` it judges the others as well, but only
 * once their run has ended, so that a poll in which cells merely pass takes no further request.
 */
bool judge_tries(struct run_state *state, bool passes, struct error *error);
