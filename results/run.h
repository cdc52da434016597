/*
 * One run of the matrix: each try at each cell, and the jobs beside them. A caller starts with
 * `{.arena = arena}`, adds what it knows in any order, and hands it to report_publish.
 * Texts and values that are passed in are borrowed.
 */
#pragma once

#include "results/cell.h"

struct outside_job {
    const char *name;
    const char *conclusion; /* GitHub's word: success, failure, cancelled, skipped... */
    const char *url;        /* or NULL */
};

struct matrix_run {
    struct arena *arena;
    struct run_origin origin; /* what the caller leaves NULL is taken from the results */
    double started;           /* likewise */
    bool edited;              /* what it tested may differ from its commit */
    bool planned;             /* it lists every cell that was to run */
    bool empty_on_purpose;    /* the plan chose no cell */
    bool from_github;         /* GitHub was asked: these are all its jobs, and its true start */
    bool lacks_artifacts;     /* but some could not be read, so a later look may find more */
    struct cell_results results;
    struct ARRAY_OF(struct outside_job) jobs;
    int64_t row;   /* in the history, once it is there */
    size_t number; /* its place there by its start, from 1, if that is where it comes from */
};

/* Adds a planned cell, which is missing until a try at it is added. `shard` may be NULL. */
void matrix_run_expect(struct matrix_run *run, const char *name, const char *shard,
                       const struct value *matrix, bool optional);

/* Adds a cell that was left out on purpose. It neither passes nor fails the run. */
void matrix_run_leave_out(struct matrix_run *run, const char *name, const struct value *matrix,
                          const char *reason);

/*
 * Adds a try that left no result: CELL_MACHINE for a lost runner, CELL_INTERRUPTED if it was
 * cancelled, CELL_FAILED if a step of the user's failed, and otherwise CELL_MISSING.
 */
void matrix_run_add_loss(struct matrix_run *run, const char *name, const char *shard,
                         const struct value *matrix, enum cell_state state, const char *reason,
                         const struct job_facts *job);

/* Adds a try, such as one that results_read gave. `job`, unless NULL, overrides what it says. */
void matrix_run_add(struct matrix_run *run, struct cell_result *result,
                    const struct job_facts *job);

/* Adds a job outside the matrix, in place of any earlier one of that name. */
void matrix_run_add_job(struct matrix_run *run, const char *name, const char *conclusion,
                        const char *url);

/* Passed if it succeeded or was skipped; the machine's if it was cancelled; otherwise failed. */
enum status outside_job_status(const struct outside_job *job);

/* Whatever the order of their keys. `b` may be NULL. */
bool matrix_values_equal(const struct value *a, const struct value *b);

/*
 * Whether they are tries at one cell, or at shards of one. Its matrix values tell, where both know
 * them. Beyond a plan, names must agree too: there two jobs may have the same values.
 */
bool cell_results_are_of_one_cell(const struct cell_result *a, const struct cell_result *b);

/* Likewise, and at the same shard of it, so that one supersedes the other. */
bool cell_results_are_of_one_part(const struct cell_result *a, const struct cell_result *b);

/*
 * What is wrong with the run that no single result shows: a test that ran in no shard, or no test
 * or job that ran at all. Its message is NULL if there is nothing.
 */
struct problem matrix_run_problem(struct arena *arena, const struct matrix_run *run);

/*
 * The exit status of a cell, and the worst of a run's. A cell that came to no verdict is the
 * machine's, and so is a run that did nothing.
 */
enum status cell_result_status(const struct cell_result *result);
enum status matrix_run_status(const struct matrix_run *run);
