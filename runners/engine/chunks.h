/* Queues jobs: decides which of them share a process, and which start first. */
#pragma once

#include "runners/engine/scheduler.h"

/*
 * Appends the jobs, which are in the framework's order. With one worker they keep that order. With
 * several, jobs that can share a process are split into even chunks, longest first.
 */
void chunks_add(struct schedule *schedule, const struct jobs *jobs);

/* Queues an empty chunk for jobs like this one: last if it must run alone, otherwise first. */
struct chunk *chunks_insert(struct schedule *schedule, const struct job *like,
                            enum sharing sharing);
