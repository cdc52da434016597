/* What happens when an attempt ends: blame, its log, and the decision to try again. */
#pragma once

#include "runners/engine/suite.h"

/* The process in which an attempt ran. */
struct attempt_context {
    device_set devices;                 /* visible to the process */
    bool crowded;                       /* another worker ran at the same time */
    bool killed;                        /* by a SIGKILL that gridci did not send */
    const struct case_history *history; /* the cases that ran before this one */
    const struct job *first_failure;
};

enum next_attempt {
    NEXT_NONE,
    NEXT_REPETITION,
    NEXT_HERE,
    NEXT_IN_NEW_PROCESS,
    NEXT_ALONE,
};

/*
 * Prepares an attempt of a test or step for the result: blames a failure on a full disk on the
 * machine, hides secrets in the message, and saves the output, unless the attempt passed and
 * `always_log` is off. `environment` is the one that it ran with.
 */
void attempt_complete(struct run *run, struct attempt *attempt, const char *name,
                      struct capture *output, const struct environment *environment,
                      bool always_log);

/* Records a worker's attempt, and returns what should follow. Updates `ending` with the outcome. */
enum next_attempt attempt_record(struct job *job, struct ending *ending, struct worker *worker,
                                 const struct attempt_context *context);

/* Removes a job from its queue. If it was waiting for a rerun, its attempts so far decide. */
void attempt_give_up(struct job *job);

/* Stops the attempt at `index`, or every failure so far, from counting against the job. */
void attempt_excuse(struct job *job, size_t index, enum excuse excuse);
void attempt_excuse_failures(struct job *job, enum excuse excuse);
