/*
 * The temporary folders of a stream's cases. Making and removing one can cost more than a small
 * case does, and most cases never touch theirs, so an untouched one serves again.
 */
#pragma once

#include "runners/state.h"

/* An empty folder, from `spare` if that has one. */
const char *temporary_take(struct run *run, struct arena *arena, struct strings *spare,
                           struct error *error);

/* Removes the folder, or adds it to `spare`. */
void temporary_return(struct arena *arena, struct strings *spare, const char *folder);
