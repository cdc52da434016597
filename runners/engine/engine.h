/* Runs jobs: it asks the scheduler what to do, does that, and waits for something to happen. */
#pragma once

#include "runners/engine/scheduler.h"
#include "runners/engine/suite.h"

void engine_open(struct run *run);

/* Runs the jobs of suites that have been listed, as one queue, until no worker is left. */
void engine_run(struct run *run, struct suite_run *suites, size_t count);

/* Runs the jobs that have been queued since. */
void engine_drain(struct run *run);
