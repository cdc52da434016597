/* Rechecks: extra attempts, made after a suite to explain its failures. They are not recorded. */
#pragma once

#include "runners/engine/suite.h"

/* Queues one new process that runs the jobs in order. */
void recheck_add(struct job *const *jobs, size_t count);

/* Runs the queued rechecks. Each job's outcome is then in its record's `recheck`. */
void recheck_run(struct suite_run *suite);

/* The other jobs in a process's history, oldest first and once each. */
struct jobs recheck_predecessors(struct arena *arena, const struct job *job,
                                 const struct case_history *history);

/* Both record a recheck as the job's last attempt. The second also excuses the job's failures. */
void recheck_record(struct job *job, const struct recheck *recheck, const char *message);
void recheck_accept(struct job *job, const struct recheck *recheck, enum excuse excuse);

/* The index of the attempt that makes the job failed or flaky. */
size_t recheck_explained_attempt(const struct job *job);
