/* GitHub's expression language: what stands between ${{ and }}. */
#pragma once

#include "base/value.h"

enum {
    EXPR_LENGTH_LIMIT = 21000,
    EXPR_DEPTH_LIMIT = 50,
    EXPR_MEMORY_LIMIT = 10 << 20, /* the text that one evaluation may make */
};

/* What an expression can see. */
struct scope {
    const struct value *contexts; /* a map; any other name is an error when it is parsed */
    const char *workspace;        /* where hashFiles looks */
};

struct expr;

/* `at` is where the text was written; errors and the values that it makes are placed there. */
const struct expr *expr_parse(struct arena *arena, const char *text, struct position at,
                              const struct scope *scope, struct error *error);

/* The scope must have the contexts that the expression was parsed with. */
const struct value *expr_evaluate(struct arena *arena, const struct expr *expr,
                                  const struct scope *scope, struct error *error);
