/* A suite's flags, which are written for nvcc, often as the project's own build has them. */
#pragma once

#include "base/array.h"
#include "base/hash.h"

/* Without those that say what to read or make, which differs from step to step. */
struct strings flags_for_any_step(struct arena *arena, const struct strings *flags);

/* Adds the values of an option, in every form that nvcc takes: -Da,b, -D a and --define-macro=a. */
void flags_add_values(struct arena *arena, const struct strings *flags, const char *short_name,
                      const char *long_name, struct strings *values);

/* With the files that they name, such as an --options-file, which no compiler says it has read. */
void flags_hash(const struct strings *flags, struct hash *hash);
