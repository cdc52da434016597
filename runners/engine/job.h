/* The engine's side of a job: the process that it needs, and the lists that it waits in. */
#pragma once

#include "runners/engine/kind.h"

/* What is fixed when a process starts. Only jobs with the same profile can share a process. */
struct profile {
    struct suite_run *suite;
    enum feeding feeding;
    const void *program;
    const struct claims *claims; /* never NULL */
    const struct value *variables;
    bool is_checked; /* by the guards or compute-sanitizer */

    int workers; /* the limit on workers while this one runs */
    int devices; /* how many it needs; 0 on the host */
    bool sees_only_those;
    bool exclusive;
    double memory; /* estimated bytes on each device */
    bool memory_is_stated;
};

/* The cases that a process has ended, from the latest back. */
struct case_history {
    struct job *job;
    const struct case_history *earlier;
};

struct recheck {
    enum outcome outcome;
    double seconds;
    bool expected_failure;
    bool came_first; /* no other test had failed in that process before it */
};

struct guard_evidence {
    const char *finding, *clue; /* as guards/protocol.h has them, or NULL */
    const struct case_history *after;
    bool is_fault;
    bool has_graphs; /* its process has allocated within CUDA graphs */
    int nans;        /* how often its failure mentions NaN */
};

struct job_record {
    const struct profile *profile;
    double estimate;              /* in seconds */
    bool unlisted;                /* from suite_add_unlisted */
    bool elsewhere;               /* it was left to another shard */
    struct attempt *early_result; /* if it was settled while the suite was being listed */
    bool tried_alone;
    int repeats, rounds; /* passes so far: in all, and in its current worker */

    /* Of its latest failure. */
    const struct case_history *failed_after;
    const struct job *earlier_failure; /* the first in the same process, or NULL */

    size_t failure_number; /* its place among the run's failures, for blame.c */

    struct recheck recheck; /* the latest */

    const struct guard_evidence *evidence; /* of its latest failure under the guards, or NULL */
    bool awaits_review;                    /* jobs that depend on it wait too */
    bool is_unchecked;                     /* the review found that it cannot run with checks */

    struct job_list *list;
    struct job *previous, *next;
};

struct job_list {
    struct job *first, *last;
    size_t count;
    double seconds; /* the sum of their estimates */
};

/* A job is in one list at most, which these take it out of first. */
void job_list_append(struct job_list *list, struct job *job);
void job_list_prepend(struct job_list *list, struct job *job);
void job_list_remove(struct job *job);

/* Appends all of `from`. */
void job_list_move(struct job_list *list, struct job_list *from);

/* Whether the two must run in the same worker. Either may be NULL. */
bool jobs_are_grouped(const struct job *a, const struct job *b);

/* The profile of a job. With NULL, that of a stream with the suite's own settings. */
const struct profile *profile_of(struct suite_run *suite, const struct job *job);
