/*
 * Watches a slot's devices while it has a runner. Some cards fail only under load and pass every
 * check between jobs, so faults during jobs are counted too.
 */
#pragma once

#include "orchestrator/agent/slot/slot.h"

enum { JOBS_REMEMBERED = 10, FAULTY_JOBS_TO_QUARANTINE = 3 };

/* The file in which a job's own health checks say that a device gave a wrong answer. */
const char *job_watch_file(struct arena *arena, const struct slot *slot);

/* Returns once the helper is watching or has failed. The job runs either way. */
void job_watch_start(struct helper *watcher, struct slot *slot, struct arena *arena);

/* Ends the helper. If there was a job, counts it, which may put the slot in quarantine. */
void job_watch_finish(struct helper *watcher, struct slot *slot, bool had_job);
