/* The variables that a child starts with. */
#pragma once

#include "base/array.h"
#include "base/data/value.h"

/* "NAME=value" entries. Copy one with environment_copy before changing it, never by assignment. */
struct environment {
    struct strings entries;
};

/* This process's own. */
struct environment environment_inherited(struct arena *arena);
struct environment environment_copy(struct arena *arena, const struct environment *environment);

/* NULL if the variable is not set. */
const char *environment_get(const struct environment *environment, const char *name);

/* A NULL `value` unsets the variable. */
void environment_set(struct arena *arena, struct environment *environment, const char *name,
                     const char *value);

/* Puts a folder at the front of a search path, such as PATH. */
void environment_prepend(struct arena *arena, struct environment *environment, const char *name,
                         const char *folder);

/* Sets each member of a map of strings, which may be NULL. */
void environment_set_all(struct arena *arena, struct environment *environment,
                         const struct value *variables);

/* As a map of strings with case-sensitive keys. */
struct value *environment_to_value(struct arena *arena, const struct environment *environment);

/* Looks a program up in this environment's PATH, as a shell in `folder` would. NULL if absent. */
const char *environment_find_program(struct arena *arena, const struct environment *environment,
                                     const char *folder, const char *name);

/* Whether this process is a step of a GitHub Actions job. */
bool environment_is_github_actions(void);
