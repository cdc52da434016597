/* A suite from its listing to its end, as the engine and the cell see it. */
#pragma once

#include "guards/protocol.h"
#include "runners/engine/job.h"
#include "runners/output/state.h"

/* See memory.h. */
struct memory_checks {
    bool is_sanitizer_prepared, are_guards_prepared;
    const char *sanitizer; /* its path, or NULL */
    const char *folder;    /* that holds what either needs; NULL if neither is in use */
    bool has_guards;
    enum guard_mode mode; /* for the guarded processes that start now */
    struct guard_report sums;
};

struct suite_record {
    struct run *run;
    const struct suite_kind *kind;
    struct strings secrets; /* of its environment, to hide in test ids */
    struct profiles ARRAY_OF(const struct profile *) profiles;
    size_t found;        /* cases, whether or not they are selected */
    size_t other_shards; /* cases left to other shards */
    size_t failures;     /* of tests that have turned the cell red */
    size_t replaced;     /* processes that were damaged, and left their tests to new ones */
    double estimate;     /* of all its jobs; 0 until they are listed */
    double started;      /* 0 if it never started */
    struct memory_checks memory;
    bool listing, finished;
    bool has_problem;
};

/* Fills in `suite_run` with the suite's selected jobs. A suite that finds no case is a problem. */
void suite_list(struct run *run, const struct suite *suite, const struct suite_kind *kind,
                struct suite_run *suite_run);
void suite_finish(struct suite_run *suite);

/* The most workers that its settings allow. */
int suite_worker_limit(const struct suite_run *suite);

/* Sets the `variables` that differ from `inherited`; set-up may have changed the others since. */
void suite_set_variables(struct arena *arena, struct environment *environment,
                         const struct value *variables, const struct value *inherited);
