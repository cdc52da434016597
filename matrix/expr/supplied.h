/* What --set says of values that cannot be known before a run. */
#pragma once

#include "base/data/value.h"

/* Reads each PATH=TEXT or PATH=@FILE into one map of contexts. */
const struct value *supplied_read(struct arena *arena, const struct strings *assignments,
                                  struct error *error);

/* `value` with the `supplied` part of that map, which may be NULL, laid over it. */
const struct value *supplied_over(struct arena *arena, const struct value *value,
                                  const struct value *supplied);

/* The context `name`, of which only what that map has is known. */
const struct value *supplied_context(struct arena *arena, const struct value *supplied,
                                     const char *name);
