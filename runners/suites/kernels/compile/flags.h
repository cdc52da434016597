/* A suite's flags, which are written for nvcc, often as the project's own build has them. */
#pragma once

#include "base/array.h"
#include "base/hash.h"

/* The flags without those that choose the input or output kind, which each step sets itself. */
struct strings flags_for_any_step(struct arena *arena, const struct strings *flags);

/* Adds the values of an option, in every form that nvcc takes: -Da,b, -D a and --define-macro=a. */
void flags_add_values(struct arena *arena, const struct strings *flags, const char *short_name,
                      const char *long_name, struct strings *values);

/* Also hashes files that they name, such as an --options-file, which no compiler reports. */
void flags_hash(const struct strings *flags, struct hash *hash);
