/* --only: an expression, or KEY=GLOB, that a cell must satisfy. */
#pragma once

#include "matrix/project/placement.h"

struct candidate {
    const struct value *contexts; /* with `matrix` among them */
    struct value *cell_context;   /* from only_cell_context */
    const char *workspace;        /* or NULL */
    const char **dropped;         /* gets the reason, unless it has one */
};
struct candidates ARRAY_OF(struct candidate);

/* The `cell` context, with the keys that every cell has: `name` and `runs-on`. */
struct value *only_cell_context(struct arena *arena, const char *name,
                                const struct placement *placement);

/* Drops the candidates that fail any condition. A candidate stays if the answer is unknown. */
bool only_apply(struct arena *arena, const struct strings *conditions,
                const struct candidates *candidates, struct error *error);
