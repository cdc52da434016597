/*
 * What is known of a run on GitHub, and of the runs that took its broken cells again. All of it is
 * read from GitHub, so a run state that starts late comes to the same state as one that saw it all.
 */
#pragma once

#include "orchestrator/dispatch/job.h"
#include "orchestrator/dispatch/timeouts.h"
#include "orchestrator/github/artifacts.h"

/* The results in one artifact. */
struct result_artifact {
    struct artifact artifact;
    const char *cell_id;
    int attempt;
    bool fetched, claimed; /* a try claims it */
    const char *problem;   /* why it is of no use, or NULL */
    struct cell_results results;
};

struct remote_run {
    int64_t id;
    const char *url, *title, *event, *branch, *conclusion; /* never NULL; nor the next two */
    const char *head, *commit; /* its branch's, and the one that it tests */
    int64_t workflow, source;  /* the ids of its workflow, and of the repository with its commit */
    const char *fork;          /* the owner of that repository if it is another, or NULL */
    double created;
    int attempt; /* 0 until it has been seen */
    bool ended;

    const char *prefix; /* of the names of the contract's jobs; NULL until one is seen */
    bool planned;       /* its plan has been read */
    bool plan_is_empty;
    const struct value *builds; /* that it lists, or NULL; the workflow may have no jobs for them */
    int64_t plan_job;           /* the last one after which a plan was looked for */
    const char *plan_problem;   /* why there is none, or NULL */
    struct strings cell_jobs;   /* the names of the jobs that the plan has */
    struct ARRAY_OF(struct remote_job) other_jobs; /* that have ended, unless it is the first run */
    struct ARRAY_OF(struct result_artifact *) uploads;
    int attempts_read;         /* of those before the current one */
    struct lookup_timeout lag; /* for as long as it is absent, or has ended before its jobs */
    bool cancel_sent, reported;
};

/* One time that a job was started. */
struct job_try {
    struct remote_run *run;
    struct remote_job job;
    int attempt;                    /* in which it ran; a copy of its job has a later one */
    struct result_artifact *upload; /* or NULL */
    bool judged;
    struct judgement judgement;
    struct cell_results results;

    const char *reported; /* the last state that the user was told of, or NULL */
    bool wait_reported;
};

/* A cell, a build, or any other job. */
struct entry {
    const char *job_name;
    const char *cell_id; /* or a build's; NULL unless a plan has it; the next four likewise */
    const char *name, *shard;
    const struct value *matrix;
    const char *build; /* the id of the one that the cell needs */
    bool is_build, optional;
    double queue_timeout;
    int machine_retries;
    struct ARRAY_OF(struct job_try *) tries; /* oldest first */

    int reruns;        /* that this process has asked for */
    int rerun_attempt; /* the attempt that the last of them began */
    bool given_up;
    size_t listed_in; /* the last listing that had it */
};
struct entries ARRAY_OF(struct entry *);

struct run_state {
    /* Set by the owner. */
    struct arena *arena;
    struct github *github;
    const struct settings *settings; /* for the jobs that no plan has */
    const struct settings *options;  /* what these give overrides the plan */
    const char *folder;              /* artifacts are unpacked under it */

    struct ARRAY_OF(struct remote_run *) runs; /* the first is the one that was asked for */
    struct entries entries;
    size_t listings;
};

/* Adding a run again gives the same one. */
struct remote_run *run_state_add_run(struct run_state *state, int64_t id);

static inline struct remote_run *run_state_first_run(const struct run_state *state)
{
    return state->runs.items[0];
}

bool run_state_has_ended(const struct run_state *state);

/* Reads in the cells of a plan, as orchestrator/github/contract.h has it. */
bool run_state_take_plan(struct run_state *state, struct remote_run *run, const struct value *plan,
                         struct error *error);

/* Reads in every job of one attempt. */
void run_state_take_jobs(struct run_state *state, struct remote_run *run, int attempt,
                         const struct values *jobs);

/* NULL if it has had no job yet. */
struct job_try *entry_last_try(const struct entry *entry);

/* Its last try in that run, or NULL. */
struct job_try *entry_try_in(const struct entry *entry, const struct remote_run *run);

/* For a cell that has had no job, the last try of its build if that did not pass; or NULL. */
const struct job_try *entry_failed_build(const struct run_state *state, const struct entry *entry);

/* Whether it is the contract's job of that name, in the first run. */
bool entry_is(const struct run_state *state, const struct entry *entry, const char *contract_job);

/* Whether it is the required check's, and red only because another job was in that attempt. */
bool try_only_echoes(const struct run_state *state, const struct job_try *job_try);
