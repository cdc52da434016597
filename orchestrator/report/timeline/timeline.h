/* The part of the history that a report looks at: a grid of cells by runs. */
#pragma once

#include "orchestrator/history/archive.h"

#define NO_RUN ((ptrdiff_t)-1)

/* One cell in one run, with its shards put together. */
struct square {
    struct cell_results tries;       /* the superseded ones too */
    struct cell_results parts;       /* those that count */
    const struct cell_result *worst; /* of the parts; NULL if the run did not have the cell */
    const struct cell_result *any;   /* a part that left a result, or NULL */
    bool complete;                   /* every test that there was is listed */
    struct tally tally;
    double seconds, queue_seconds; /* the longest of the parts' */
    double gpu_seconds;            /* of all tries */
};

/* One cell through the runs, under whichever names it has had. */
struct track {
    const char *name;           /* the latest */
    const struct value *matrix; /* likewise; or NULL */
    struct square *squares;     /* one for each run */
    ptrdiff_t first, last;      /* the runs that have it */
    size_t index;
};
struct tracks ARRAY_OF(struct track *);

struct timeline {
    struct archive *archive;
    struct matrix_runs runs; /* oldest first */
    struct tracks tracks;
    ptrdiff_t last;   /* the run that is reported on */
    ptrdiff_t base;   /* the run that it is compared with, or NO_RUN */
    ptrdiff_t recent; /* the first run from which rates and changes are taken */
    bool comparing;   /* the user chose the base */

    /* For a pull request, the branch whose runs come before it; otherwise NULL. */
    const char *base_branch;
    ptrdiff_t since; /* changes after this run are reported: `recent`, or a pull request's `base` */
};

/*
 * The runs of `run`'s branch up to it, after those of the main branch from before it began.
 * `base` may be NULL, for the run before. With a `base_branch`, it is that branch's runs and then
 * `run` alone; the main branch is used if that branch has no runs.
 */
struct timeline timeline_make(struct archive *archive, struct matrix_run *run,
                              struct matrix_run *base, const char *base_branch);

/* A run by its number, its id on GitHub, its date, its commit or branch, or as "latest~N". */
struct matrix_run *timeline_find_run(struct archive *archive, const char *word,
                                     struct error *error);

void tally_add(struct tally *sum, const struct tally *more);

enum mark square_mark(const struct timeline *timeline, const struct square *square, size_t test);

/* The part that has the test; NULL if none does. */
const struct cell_result *square_part(const struct timeline *timeline, const struct square *square,
                                      size_t test);

/* Whether a machine's fault or a failed build kept some of the cell's tests from running. */
bool square_was_cut_short(const struct square *square);

/* A flag for each of the archive's tests: whether it has failed or flaked there from `first` on. */
const char *track_failed_tests(const struct timeline *timeline, struct arena *arena,
                               const struct track *track, ptrdiff_t first);

/* Sets a mark for each of the archive's tests. */
void square_read_marks(const struct timeline *timeline, const struct square *square, char *marks);

/* The attempts at one test, or with WHOLE_CELL the cell's problems. */
struct past_attempts square_attempts(const struct timeline *timeline, struct arena *arena,
                                     const struct square *square, size_t test);

/*
 * The run that gives the test's current status: the last, or if that was cut short before the test,
 * the one before, and so on. NO_RUN if all were.
 */
ptrdiff_t track_last_try(const struct timeline *timeline, const struct track *track, size_t test);

/* The latest run up to `run` in which the test came to a verdict on this track, or NO_RUN. */
ptrdiff_t track_last_verdict(const struct timeline *timeline, const struct track *track,
                             size_t test, ptrdiff_t run);
