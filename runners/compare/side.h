/* One of the two versions. Its steps and tests run within the cell's run, and show nothing. */
#pragma once

#include "runners/cell/steps.h"

struct side {
    struct run *parent;
    const struct cell *cell;
    struct environment environment; /* as its set-up has left it */
    const struct health *health;    /* if the cell has none, and a suite has looked; or NULL */
    bool has_measured;
    struct step_processes processes;
};

/* The result of running something on a side. */
struct side_result {
    struct tests tests;
    struct problem problem; /* its first problem or failed test; no message if there was none */
    const char *output;     /* of that, or NULL */
};

/* The build, `setup`, `activate` and `checks`; and `teardown`. */
struct side_result side_set_up(struct side *side);
struct side_result side_tear_down(struct side *side);

/*
 * Runs the tests with these ids, or without `ids` those that the user chose. They run one at a
 * time, in new processes. The first call's `arena` must last as long as the side.
 */
struct side_result side_measure(struct arena *arena, struct side *side, const struct strings *ids);

/* Returns a lasting copy of the result's problem, with its log saved in the cell's results. */
struct problem side_keep_problem(struct side *side, const struct side_result *result);
