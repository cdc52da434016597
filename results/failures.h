/* What it takes to repeat the failures of a run: their cells, tests, seeds and options. */
#pragma once

#include "results/run.h"

enum { SEEDS_DIFFER = -1 }; /* between the shards that failures_find has put together */

struct failed_cell {
    const char *name;
    const char *shard;          /* or NULL */
    const struct value *matrix; /* never NULL */
    struct strings tests;       /* ids, or their starts up to a "::"; none is the whole cell */
    int seed;                   /* or 0 */
};

struct failures {
    struct ARRAY_OF(struct failed_cell) cells;
    struct strings options; /* as the results have them, so not to be trusted */
};

/* The ids of a cell's failed tests, each after the tests that it was seen to fail only after. */
struct strings failures_of_cell(struct arena *arena, const struct cell_result *result,
                                bool with_quarantined);

/* The cells that the code failed. Those of other tools cannot be repeated, and are left out. */
struct failures failures_of_run(const struct matrix_run *run);

/*
 * What failed in that cell, or with a NULL `matrix` in any; NULL if nothing did. Where the run had
 * the same `shard`, only its failures count.
 */
const struct failed_cell *failures_find(struct arena *arena, const struct failures *failures,
                                        const struct value *matrix, const char *shard);

/* Cuts the ids that have the most parts by one, so that fewer stand for more. False at the end. */
bool failures_widen(struct arena *arena, struct failures *failures);

/* As a list of the cells. */
struct value *failures_to_value(struct arena *arena, const struct failures *failures);
struct failures failures_from_value(struct arena *arena, const struct value *list);
