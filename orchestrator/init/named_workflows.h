/* The further workflows of `gridci init --name`. */
#pragma once

#include "base/data/value.h"

/*
 * Lists the repository's named workflows, with `added` unless that is NULL, and fills the
 * placeholder OTHERS with them. Fails if `added` is not a valid name.
 */
bool named_workflows_find(struct arena *arena, const char *root, const char *added,
                          struct strings *names, struct value *placeholders, struct error *error);

/* Fills in the names of one workflow and its files. `name` is NULL for the main workflow. */
void named_workflows_fill(struct arena *arena, const char *name, struct value *placeholders);
