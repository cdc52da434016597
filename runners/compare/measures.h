/* The metrics of a comparison, from round to round. */
#pragma once

#include "matrix/project/cell.h"
#include "runners/compare/paired.h"

struct measure {
    const char *test;
    struct metric metric; /* as it first came */
    bool on_old, on_new;
    bool given_up;                   /* no further round can judge it */
    const struct settings *settings; /* of its test, if that is on the new side */
    struct ARRAY_OF(double) olds, news;
    struct paired paired;
};

/* Starts as `{.arena = arena}`. */
struct measures {
    struct arena *arena;
    struct ARRAY_OF(struct measure *) all;
    size_t rounds;
    size_t fewest_rounds; /* that give an interval; 0 before the first */
};

/* These record which metrics each side has. The tests are borrowed. Call them in this order. */
void measures_list_old(struct measures *measures, const struct tests *tests);
void measures_list_new(struct measures *measures, const struct tests *tests,
                       const struct cell *cell);

static inline bool measures_are_gated(const struct settings *settings)
{
    return settings->regressions == POLICY_FAIL && !settings->quarantine;
}

/* The first error that a benchmark of a gated test reported, though its program passed; or NULL. */
const char *measures_gated_error(const struct tests *tests, const struct cell *cell);

/* The ids of the tests that the old side has metrics of, and of those that need another round. */
struct strings measures_old_tests(struct arena *arena, const struct measures *measures);
struct strings measures_open_tests(struct arena *arena, const struct measures *measures);

/* Adds what both measured, and judges anew. A test that has failed on the new side is given up. */
void measures_add_round(struct measures *measures, const struct tests *old,
                        const struct tests *new);

static inline bool measure_is_paired(const struct measure *measure)
{
    return measure->on_old && measure->on_new;
}

/* New divided by old. */
double measure_ratio(const struct measure *measure);

/* The keys of result.json. `summary` is the start of its `comparison`. */
const struct value *measures_to_value(struct measures *measures, struct value *summary);
