/* The further workflows of `gridci init --name`. */
#pragma once

#include "base/data/value.h"

/*
 * Finds the names of those that the repository has, with `added` unless that is NULL, and fills in
 * the blank by which the shared files know them. Refuses an `added` that cannot be a name.
 */
bool names_find(struct arena *arena, const char *root, const char *added, struct strings *names,
                struct value *blanks, struct error *error);

/* Fills in what one workflow and its files are called. The first has no name. */
void names_fill(struct arena *arena, const char *name, struct value *blanks);
