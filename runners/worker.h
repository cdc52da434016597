/* A process that runs tests, from its start to its end. */
#pragma once

#include "base/child.h"
#include "runners/suite.h"

/* The jobs that wait for a worker. */
struct backlog {
    struct job_queue first_attempts;
    struct job_queue reruns; /* each needs a new process */
    size_t count;
};

struct worker {
    struct suite_run *suite;
    const struct settings
        *settings;         /* of its first job; later ones agree on what a process fixes */
    struct job_queue jobs; /* that it has been given, the current one first */
    size_t job_count;
    size_t cases_ended;
    bool in_case;
    bool retiring; /* it takes no more jobs */
    bool spoiled;  /* a case failed in it, so nothing that it says or does counts any more */
    bool gone;     /* all that is left is to free it */
    double since;  /* the start of the current case, or of the process */

    struct backlog *backlog;
    struct arena arena;
    struct environment environment;
    struct child child;
    LIST_ENTRY(worker) link;
};

/* Starts a worker with a job that is in no queue. Jobs that it does not finish go to `backlog`. */
struct worker *worker_start(struct backlog *backlog, struct job *job);

/* Gives a warm worker one more job. */
void worker_assign(struct worker *worker, struct job *job);

/* Lets it finish the jobs that it has, and exit. */
void worker_retire(struct worker *worker);

void worker_free(struct worker *worker);

static inline bool worker_is_warm(const struct worker *worker)
{
    return worker->suite->kind->hear != NULL;
}

/* For kinds. Both are about the worker's first job, and `message` may be NULL. */
void worker_case_started(struct worker *worker);
void worker_case_ended(struct worker *worker, enum outcome outcome, const char *message);
