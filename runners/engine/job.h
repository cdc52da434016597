/* The engine's side of a job: the process that it needs, and the lists that it waits in. */
#pragma once

#include "runners/engine/kind.h"

/* All that is fixed when a process starts. Jobs can share one only if they have the same. */
struct profile {
    struct suite_run *suite;
    enum feeding feeding;
    const void *program;
    const struct claims *claims; /* never NULL */
    const struct value *variables;
    bool is_checked; /* by the guards or compute-sanitizer */

    int workers; /* the most that run at once, while it is one of them */
    int devices; /* that it works on; 0 on the host */
    bool sees_only_those;
    bool exclusive;
    double memory; /* that it takes on each, as far as anybody knows */
    bool memory_is_stated;
};

/* The cases that a process has ended, from the latest back. */
struct lineage {
    struct job *job;
    const struct lineage *earlier;
};

struct trial {
    enum outcome outcome;
    double seconds;
    bool expected_failure;
    bool came_first; /* no other test had failed in that process before it */
};

struct guard_signs {
    const char *finding, *clue; /* as guards/protocol.h has them, or NULL */
    const struct lineage *after;
    bool is_fault;
    bool has_graphs; /* its process has allocated within CUDA graphs */
    int nans;        /* how often its failure speaks of them */
};

struct job_record {
    const struct profile *profile;
    double estimate;        /* of its seconds */
    bool unlisted;          /* from suite_add_unlisted */
    bool elsewhere;         /* it was left to another shard */
    struct attempt *ruling; /* that settled it while the suite was being listed */
    bool tried_alone;
    int repeats, rounds; /* that it has had in all, and in its present worker */

    /* Of its latest failure. */
    const struct lineage *failed_after;
    const struct job *earlier_failure; /* the first in the same process, or NULL */

    size_t failure_number; /* its place among the run's failures, for blame.c */

    struct trial trial; /* its latest while its suite was `trying` */

    const struct guard_signs *signs; /* of its latest failure under the guards, or NULL */
    bool awaits_review;              /* and so do the jobs that come after it */
    bool is_unchecked;               /* the review has let it off */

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

/* Whether the two must not be parted. Either may be NULL. */
bool jobs_are_grouped(const struct job *a, const struct job *b);

/* The profile of a job, or with NULL of any in the suite that asks for nothing of its own. */
const struct profile *profile_of(struct suite_run *suite, const struct job *job);
