/* --set, which supplies values that cannot be known before a run. */
#pragma once

#include "base/data/value.h"

/* Reads each PATH=TEXT or PATH=@FILE into one map of contexts. */
const struct value *supplied_read(struct arena *arena, const struct strings *assignments,
                                  struct error *error);

/* Merges `supplied`, a part of what supplied_read gave or NULL, into a copy of `value`. */
const struct value *supplied_merge(struct arena *arena, const struct value *value,
                                   const struct value *supplied);

/* The context `name`, in which only the supplied values are known. */
const struct value *supplied_context(struct arena *arena, const struct value *supplied,
                                     const char *name);
