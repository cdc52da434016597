/* The engine's private state for a worker. */
#pragma once

#include "runners/engine/attempt.h"
#include "runners/engine/worker.h"

struct process {
    struct worker worker;
    struct worker_queue queue;
    struct run *run;
    struct child child;
    const char *mark; /* NAME=VALUE, by which its descendants are found */
    enum guard_mode guard_mode;
    bool is_detached;
    struct attempt_context context;
    struct process_end end;

    struct job *current;
    double since;   /* the start of the current case, or of the wait for one */
    double allowed; /* the length of the current deadline, in seconds */
    bool overdue;   /* the current case is past that, and has been asked to unwind */
};

static inline struct process *process_of_worker(const struct worker *worker)
{
    return (struct process *)worker;
}

static inline struct process *process_of_queue(struct worker_queue *queue)
{
    return (struct process *)((char *)queue - offsetof(struct process, queue));
}

/* Outside a case, a worker is starting, tearing down, or about to be given work. */
void process_set_idle_deadline(struct process *process);

/* Requeues its jobs, in order and ahead of all that wait. */
void process_return_jobs(struct process *process, bool sent_too);

/* Records the attempt at the current job, and requeues the job if it is to run again. */
void process_end_attempt(struct process *process, struct ending ending);
