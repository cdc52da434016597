/* Running one cell on this machine: health, set-up, checks, suites, gates and reports. */
#pragma once

#include "base/process/guardian.h"
#include "base/terminal/terminal.h"
#include "healthcheck/watch.h"
#include "matrix/project/cell.h"
#include "results/failures.h"

/* What came of a build, for the cells that share it on one machine. It starts zeroed. */
struct build_outcome {
    bool known;
    struct problem problem; /* no message: it passed */
};

struct run;
enum run_stage { STAGE_SET_UP, STAGE_SUITES, STAGE_GATES, STAGE_END };

struct run_options {
    const char *out;                    /* the results folder */
    struct strings tests;               /* patterns for ids; none selects all */
    bool failed;                        /* only what failed in the run before this one in `out` */
    const struct failed_cell *failures; /* only these, of some other run; or NULL */
    bool replaces_suites;               /* a command replaces the project's suites */
    const char *sequence; /* a file of ids, to run in its order and in one worker; or NULL */
    const char *timings;  /* a file as timings.h reads it, or NULL */
    int repeat;           /* how often each test must pass; 0 is once */
    bool keep_going;      /* run it that often whether or not it passes */
    int seed;             /* 0 draws one */
    int drawn_seed;       /* or 0; otherwise it has been drawn already, for several cells */
    bool list;            /* list the tests and run none, leaving `out` as it is */
    bool fail_fast;
    bool no_setup;
    bool is_contained;           /* so set-up's exports are not valid on the host */
    bool one_of_several;         /* cells, so `tests` may well match none of this one */
    const struct health *health; /* already checked, or NULL */
    struct build_outcome *build; /* or NULL, if no other cell shares it */
    const char *built;     /* a folder with the build's packed outputs, in place of making it */
    const char *pack_into; /* a folder for those */
    bool only_build;
    struct terminal *terminal;
    bool verbose;
    bool keeps_all_logs;  /* those of the tests that pass too */
    bool is_one_off;      /* see ONE_OFF_BRANCH */
    struct strings words; /* for the result's `options` */
    /* `repeat_before --tests ID repeat_after` runs one test of this cell again. */
    const char *repeat_before, *repeat_after;

    /* With `list`: called instead of listing, with the environment of the cell's first suite. */
    void (*exec)(void *owner, struct loop *loop, const struct environment *environment);

    /* For runners/compare/. */
    const struct project *project; /* the cell's, or NULL */
    const char *against_dir;       /* a checkout of the cell's `against`, or NULL to make one */
    void (*before_stage)(void *owner, struct run *run, enum run_stage stage); /* or NULL */

    void *owner; /* for either call */
};

/* The `cause` of the error when `failed` is set and there is nothing to run again. */
enum { RUN_NOTHING_FAILED = 1 };

/*
 * False only if the run could not start or its result could not be saved; all else that goes wrong
 * is in the result.
 */
bool run_cell(struct arena *arena, struct supervisor *supervisor, const struct cell *cell,
              const struct run_options *options, struct cell_result *result, struct error *error);

/* What the cell's health check and set-up start with: this process's variables and the cell's. */
struct environment run_environment(struct arena *arena, const struct cell *cell);
