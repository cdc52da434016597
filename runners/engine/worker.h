/* A process that runs tests, from its start to its end. kind.h has the calls that kinds make. */
#pragma once

#include "runners/engine/scheduler.h"
#include "runners/engine/suite.h"

/*
 * Starts a worker on `devices` with the chunk's jobs; those that it does not finish are requeued.
 * NULL if the process cannot start, which is then recorded against its first job.
 */
struct worker *worker_start(struct chunk *chunk, device_set devices);

void worker_feed(struct worker_queue *queue);

/* Lets a stream finish the jobs that it has been sent, and exit. */
void worker_close(struct worker_queue *queue);

/* Passes stop requests on to the workers, and stops those that see a lost device. */
void workers_apply_stops(struct run *run);

void workers_reap(struct run *run);
