/* What an expression does with its contexts, as far as that shows without evaluating it. */
#pragma once

#include "matrix/expr/expr.h"

/* A place where an expression names a context. */
struct reference {
    const char *context;
    const char *key;     /* NULL for the whole context, or a key that is computed */
    bool reaches_result; /* its text can end up there; it is not only compared */
};
struct references ARRAY_OF(struct reference);

void flow_references(struct arena *arena, const struct expr *expr, struct references *references);

struct exprs ARRAY_OF(const struct expr *);

/* Adds the ITEM of each contains(LIST, ITEM) whose list is reached through `key`. */
void flow_contains_items(struct arena *arena, const struct expr *expr, const char *key,
                         struct exprs *items);
