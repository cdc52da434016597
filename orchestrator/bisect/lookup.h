/* What the history knows of a failure: where and when it began, and how things were before. */
#pragma once

#include "orchestrator/bisect/symptom.h"
#include "orchestrator/report/findings/change.h"

struct lookup {
    const char *database;       /* its path; there need be no such file */
    const char *branch;         /* whose runs count, if it has any; or NULL */
    const char *cell;           /* a name, or NULL for any */
    const struct value *matrix; /* of that cell, or NULL */
    struct strings tests;       /* patterns; none for any test, or the cell itself */
    const char *metric;         /* a pattern, or NULL */
};

struct known_break {
    const char *cell; /* as --cell takes it */
    const char *good, *bad;
    const char *story; /* for people */
};

/* Of the tests that fail now and once passed, the one that broke last; or with a metric, the
 * largest of the regressions that the report has. That there is none is a usage error. */
bool lookup_break(struct arena *arena, const struct lookup *lookup, struct known_break *found,
                  struct error *error);

struct known_pass {
    const char *run; /* its title; NULL if there is none */
    struct differences differences;
};

/* A run in which the probe's tests passed, of its commit if there is one; and what differs now. */
struct known_pass lookup_pass(struct arena *arena, const struct lookup *lookup,
                              const struct symptom *symptom, const struct probe *probe);
