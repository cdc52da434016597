/*
 * Typed reading of what people write, with errors that give the place, the value and the choices.
 * `name` is the field's name for those errors. A value that is NULL, null or "" is not given, and
 * leaves the result as it was: that is what `${{ matrix.key }}` gives in cells without that key.
 */
#pragma once

#include "base/data/value.h"

bool field_is_given(const struct value *value);

/* Requires a map whose keys are all among the NULL-terminated `keys`. */
bool field_check_keys(struct arena *arena, const struct value *map, const char *name,
                      const char *const *keys, struct error *error);

/* Any scalar, spelled as it was written: 3.10 stays "3.10". */
bool field_text(struct arena *arena, const struct value *value, const char *name, const char **text,
                struct error *error);

/* One scalar or a list of them, added to `strings`. */
bool field_strings(struct arena *arena, const struct value *value, const char *name,
                   struct strings *strings, struct error *error);

/* A list of words, or one string split as a shell would; added to `words`. */
bool field_words(struct arena *arena, const struct value *value, const char *name,
                 struct strings *words, struct error *error);

/* A map of scalars, merged as strings into a copy of `*variables`, which may be NULL. */
bool field_variables(struct arena *arena, const struct value *value, const char *name,
                     const struct value **variables, struct error *error);

/* Sets `*index` to the place of the value among the NULL-terminated `choices`. */
bool field_choice(struct arena *arena, const struct value *value, const char *name,
                  const char *const *choices, int *index, struct error *error);

bool field_count(struct arena *arena, const struct value *value, const char *name, int least,
                 int most, int *count, struct error *error);
bool field_duration(struct arena *arena, const struct value *value, const char *name,
                    double *seconds, struct error *error);

/* Such as "2%", which gives 0.02. The sign is required, as 0.5 could mean either. */
bool field_percent(struct arena *arena, const struct value *value, const char *name, double *share,
                   struct error *error);

/* Such as "512MiB" or "1.5 GB". A unit is required, and each is a power of 1024, as for VRAM. */
bool field_size(struct arena *arena, const struct value *value, const char *name, double *bytes,
                struct error *error);

/* true or false, also as on, off, yes or no. */
bool field_switch(struct arena *arena, const struct value *value, const char *name, bool *on,
                  struct error *error);
