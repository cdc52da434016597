/* All that the engine knows of a worker, which is for the engine alone. */
#pragma once

#include "runners/engine/attempt.h"
#include "runners/engine/worker.h"

struct process {
    struct worker worker;
    struct seat seat;
    struct run *run;
    struct child child;
    const char *mark; /* a variable, with its value, that all that it starts will inherit */
    enum guard_mode guard_mode;
    bool is_aside;
    struct scene scene;
    struct process_end end;

    struct job *current;
    double since;   /* the start of the current case, or of the wait for one */
    double allowed; /* the seconds that the present deadline gave */
    bool overdue;   /* the current case is past that, and has been asked to unwind */
};

static inline struct process *process_of_worker(const struct worker *worker)
{
    return (struct process *)worker;
}

static inline struct process *process_of_seat(struct seat *seat)
{
    return (struct process *)((char *)seat - offsetof(struct process, seat));
}

/* Outside a case, a worker is starting, tearing down, or about to be given work. */
void process_set_idle_deadline(struct process *process);

/* Puts its jobs back, ahead of those that wait and in their order. */
void process_return_jobs(struct process *process, bool sent_too);

/* Records the attempt at the current job, and sends the job on its way. */
void process_end_attempt(struct process *process, struct ending ending);
