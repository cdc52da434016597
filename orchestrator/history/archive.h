/*
 * Reading the history, within a transaction of the caller's. Results are loaded without their
 * tests, which are read by number when they are needed.
 */
#pragma once

#include "orchestrator/history/database.h"
#include "orchestrator/history/shared_names.h"
#include "orchestrator/history/test_list.h"
#include "results/run.h"

struct matrix_runs ARRAY_OF(struct matrix_run *);

struct archive {
    struct arena *arena;
    struct database *history;
    struct matrix_runs runs; /* oldest first; archive_load_run loads their results */
    struct strings tests;    /* their ids, by number; that of WHOLE_CELL is empty */
    struct shared_names shared_names;
    struct ARRAY_OF(struct text *) texts; /* by row; NULL until it is needed */
};

void archive_open(struct archive *archive, struct arena *arena, struct database *history);

/*
 * Loads the run's results and jobs, once. If `given` is not NULL, the tries that count in it also
 * count in `run`, whatever other tries the history has.
 */
void archive_load_run(struct archive *archive, struct matrix_run *run,
                      const struct matrix_run *given);

/* Gives a result its tests, with nothing but their ids. */
void archive_load_test_ids(struct archive *archive, struct cell_result *result);

/* A row of `texts`; "" for 0. */
const char *archive_text(struct archive *archive, int64_t id);

/* test_list_find and test_list_decode, for a result's `test_list` or `failures`. */
enum mark archive_mark(struct archive *archive, int64_t test_list, size_t test);
void archive_read_marks(struct archive *archive, int64_t test_list, char *marks);

struct past_attempt {
    enum outcome outcome;
    double seconds;
    const char *message; /* may be empty */
    int64_t log;         /* or 0 */
    size_t test;
    int64_t message_row; /* the same for the same message */
};
struct past_attempts ARRAY_OF(struct past_attempt);

/* Adds the attempts at one test, in order. */
void archive_attempts(struct archive *archive, struct arena *arena,
                      const struct cell_result *result, size_t test,
                      struct past_attempts *attempts);

/* Adds the attempts at all of the result's tests, ordered by test. */
void archive_all_attempts(struct archive *archive, struct arena *arena,
                          const struct cell_result *result, struct past_attempts *attempts);

struct past_log {
    const char *text; /* NULL once it has been pruned */
    const char *path; /* of the full log if `text` is cut: absolute, or in the artifact */
};
struct past_log archive_log(struct archive *archive, struct arena *arena, int64_t log);

/* Sets, by number, the time of all attempts at each test that ran. False if those are not kept. */
bool archive_times(struct archive *archive, const struct cell_result *result, double *seconds);

/* Sets, by number, the reason of each skipped test, for archive_text. */
void archive_skip_reasons(struct archive *archive, const struct cell_result *result,
                          int64_t *reasons);

/* Sums over a result's tests, in seconds. `all` is 0 for a result of the first schema. */
struct test_time {
    double all;
    double repeated; /* attempts that another followed */
    double faulted;  /* those that the machine ended */
};
struct test_time archive_test_time(struct archive *archive, const struct cell_result *result);

/* How many of the result's attempts ended in a fault of the machine. */
size_t archive_machine_faults(struct archive *archive, const struct cell_result *result);

struct past_metric {
    size_t test;
    const char *name, *unit;
    bool higher_is_better;
};
struct past_metrics ARRAY_OF(struct past_metric);

/* By number; there is no number 0. */
struct past_metrics archive_metrics(struct archive *archive);

struct sample {
    size_t metric;
    double value, spread; /* the spread may be NaN */
};
struct samples ARRAY_OF(struct sample);

void archive_samples(struct archive *archive, struct arena *arena, const struct cell_result *result,
                     struct samples *samples);

/* What `gridci test --timings` reads: the usual time of each test that has passed recently. */
struct value *archive_timings(struct archive *archive);
