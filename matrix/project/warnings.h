/* Warnings about likely mistakes that GitHub accepts. */
#pragma once

#include "matrix/project/expand.h"

enum { WARNING_LIMIT = 100 };

/* Starts as `{.arena = arena}`. Each function here does nothing if `warnings` is NULL. */
struct warnings {
    struct arena *arena;
    struct strings messages; /* each starts with its place; none is there twice */
};

void warn_at(struct warnings *warnings, struct position at, const char *format, ...) PRINTF_LIKE(3);

/* Numbers in the tree that lose a zero, as 3.10 does. */
void warn_about_numbers(struct warnings *warnings, const struct value *tree);

/* An `if` that text around its ${{ }} turns into a string. */
void warn_about_condition(struct warnings *warnings, const struct value *condition);

/* The `keys`, as a `struct usage` lists them, that none of the combinations has. */
void warn_about_missing_keys(struct warnings *warnings, const struct values *keys,
                             const struct combinations *combinations);

/* Adds a cell's name to the map `names`, and warns if it was there. */
void warn_about_same_name(struct warnings *warnings, struct value *names, const char *name,
                          struct position at);
