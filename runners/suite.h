/*
 * A kind of suite lists its cases, says how to start a worker, and turns what the worker says into
 * "case started" and "case ended". Deadlines, restarts, reruns and blame are the same for all kinds
 * and live above them, in worker.c, schedule.c and attempt.c. A new kind is a file and a line in
 * the table in suite.c.
 */
#pragma once

#include <sys/queue.h>

#include "runners/state.h"

struct worker;

/* A test while it waits for a worker or is in one. */
struct job {
    struct test *test;
    struct suite_run *suite;
    void *detail;       /* the kind's own */
    bool settled;       /* it needs no further attempt */
    const char *folder; /* its temporary folder, while a worker has it */
    TAILQ_ENTRY(job) link;
};
TAILQ_HEAD(job_queue, job);

struct suite_run {
    struct run *run;
    const struct suite *suite;
    const struct suite_kind *kind;
    struct environment environment;
    struct ARRAY_OF(struct job *) jobs;
    size_t found; /* cases, whether or not --tests selects them */
    bool started;
    void *state; /* the kind's own */

    /* What the scheduler has measured of warm workers. */
    struct {
        double start_seconds; /* from spawning one to its first case; 0 until one has got there */
        double case_seconds;  /* summed over `cases` */
        size_t cases;
    } pace;
};

struct suite_kind {
    const char *name;
    bool one_test; /* each suite is a single test, so neighbouring ones may run side by side */

    /* Calls suite_add for each case. It may run children, such as compilers. */
    bool (*list)(struct suite_run *suite, struct error *error);

    /* The command line of a worker whose first job is `job`. */
    struct strings (*command)(struct arena *arena, const struct job *job);

    /*
     * These two make the workers warm: they speak as base/message.h says, take jobs one after
     * another, and must exit at the end of their input and after any failure. Without them a worker
     * is one attempt of one job, judged by its exit status.
     */
    const struct value *(*request)(struct arena *arena, const struct job *job);
    void (*hear)(struct worker *worker, const struct value *message);
};

/* NULL for a kind that a project file can name and this program cannot run. */
const struct suite_kind *suite_kind_of(const struct suite *suite);

/* The names of the kinds that can be run; ends with NULL. */
struct strings suite_kind_names(struct arena *arena);

/* Fills `suite_run` with the suite's jobs. A suite that finds no case is a problem. */
void suite_list(struct run *run, const struct suite *suite, struct suite_run *suite_run);
void suite_finish(struct suite_run *suite_run);

/* Sets the `variables` that differ from `inherited`; set-up may have changed the others since. */
void suite_set_variables(struct arena *arena, struct environment *environment,
                         const struct value *variables, const struct value *inherited);

/* For kinds: adds the case `name`, NULL in a suite of one test. NULL if --tests leaves it out. */
struct job *suite_add(struct suite_run *suite_run, const char *name, void *detail);

/* For kinds: adds a case that stands for several which could not be listed, whatever --tests is. */
struct job *suite_add_unlisted(struct suite_run *suite_run, const char *name);

/* For kinds: the files that the suite's patterns match, once each, spelled from its folder. */
struct strings suite_files(struct suite_run *suite_run);
