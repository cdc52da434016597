/* `overrides`, which may stand in files of their own. */
#pragma once

#include "matrix/project/cell.h"

/*
 * A copy of a project file's `root` with the entries of those files in place of their names.
 * `files` maps each name to its contents, and gets those that it does not have yet.
 */
const struct value *overrides_gather(struct arena *arena, const struct value *root,
                                     struct value *files, struct error *error);

/* Whether the overrides of two readings of one cell may treat a test of it differently. */
bool overrides_differ(const struct cell *a, const struct cell *b);

/* The override by which the test is skipped, or NULL. */
const struct override *override_skipping(const struct cell *cell, const char *id);

/* Whether the day of `until` has ended, in UTC, at the time `now`. */
bool override_has_expired(const struct override *override, double now);
