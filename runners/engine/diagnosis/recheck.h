/* Attempts that are made when a suite has ended, to explain its failures. They are not kept. */
#pragma once

#include "runners/engine/suite.h"

/* Puts in line one new process that runs the jobs in order. */
void trial_add(struct job *const *jobs, size_t count);

/* Runs those that are in line. Each job's outcome is then in its record's `trial`. */
void trials_run(struct suite_run *suite);

/* Oldest first, and once each: the others that a process had run before the job. */
struct jobs trial_predecessors(struct arena *arena, const struct job *job,
                               const struct lineage *lineage);

/* Keeps a trial as the job's last attempt after all. The second also excuses its failures. */
void trial_keep(struct job *job, const struct trial *trial, const char *message);
void trial_accept(struct job *job, const struct trial *trial, enum excuse excuse);

/* The index of the attempt that makes the job failed or flaky. */
size_t trial_explained_attempt(const struct job *job);
