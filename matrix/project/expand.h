/* From a matrix to its combinations, in GitHub's order and by its rules. */
#pragma once

#include "base/data/value.h"

enum {
    EXPAND_CELL_LIMIT = 256,        /* GitHub's, after exclude and include */
    EXPAND_PRODUCT_LIMIT = 1000000, /* of the axes, before them */
};

struct combination {
    const struct value *values;      /* the `matrix` context: a map, or null without a matrix */
    const struct value *name_values; /* the part of it that GitHub shows in a job's name */
};
struct combinations ARRAY_OF(struct combination);

struct warnings;

/* A matrix whose every combination is excluded gives none. `warnings` may be NULL. */
bool expand_matrix(struct arena *arena, const struct value *matrix,
                   struct combinations *combinations, struct warnings *warnings,
                   struct error *error);

/* "base (h100, 3.12)", cut as GitHub cuts it. */
const char *expand_name(struct arena *arena, const char *base,
                        const struct combination *combination);
