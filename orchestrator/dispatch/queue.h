/* Why a job is still waiting for a runner. */
#pragma once

#include "orchestrator/dispatch/view.h"

/* Reports, once, each job that has been queued for longer than its queue-timeout. */
bool queue_report_waits(struct run_state *state, struct view *view, struct error *error);
