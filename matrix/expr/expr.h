/* GitHub's expression language: what stands between ${{ and }}. */
#pragma once

#include "base/data/value.h"

enum {
    EXPR_LENGTH_LIMIT = 21000,
    EXPR_DEPTH_LIMIT = 50,
    EXPR_ARGUMENT_LIMIT = 255,
    EXPR_MEMORY_LIMIT = 10 << 20, /* the text that one evaluation may make */
};

/* What the expressions parsed in a scope turned out to use. */
struct usage {
    struct arena *arena;
    bool status;               /* success(), failure(), cancelled() or always() */
    struct values matrix_keys; /* the KEY of each matrix.KEY, as a string with its place */
};

/* The functions that only some places in a workflow may call. */
enum { CALLS_HASH_FILES = 1 << 0, CALLS_STATUS = 1 << 1 };

/* What an expression can see. */
struct scope {
    const struct value *contexts; /* a map; any other name is an error when it is parsed */
    const char *workspace;        /* where hashFiles looks; with NULL its result is unknown */
    unsigned forbidden;           /* CALLS_... */
    bool in_job_condition;        /* success() and failure() may name jobs in `needs` */
    struct usage *usage;          /* or NULL */

    /* What the functions of these names give. With NULL, all that came before succeeded. */
    const struct value *success, *failure;
};

struct expr;

/* The length of `text` as EXPR_LENGTH_LIMIT counts it: in UTF-16 units. */
size_t expr_length(const char *text);

/* `at` is where the text was written; errors and results get that position. */
const struct expr *expr_parse(struct arena *arena, const char *text, struct position at,
                              const struct scope *scope, struct error *error);

/* The scope must have the contexts that the expression was parsed with. */
const struct value *expr_evaluate(struct arena *arena, const struct expr *expr,
                                  const struct scope *scope, struct error *error);
