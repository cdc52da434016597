/* Patterns for names and for files. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

/* Whether all of `text` matches. Only `*` and `?` are special, as test ids hold brackets. */
bool glob_match(const char *pattern, const char *text);

/* Whether `text` matches any of the patterns. */
bool glob_match_any(const struct strings *patterns, const char *text);

/*
 * Whether `path`, or a folder above it, matches. `?` and `*` stay within one part of the path, two
 * stars cross any number, and neither stands for the "../" that a path may start with.
 */
bool glob_match_path(const char *pattern, const char *path);

/*
 * Adds the paths under `folder` that match, sorted and spelled from that folder. The pattern is a
 * shell's, and a part that is just two stars stands for any number of folders.
 * Wildcards match a leading dot only if `hidden` is set.
 */
void glob_paths(struct arena *arena, const char *folder, const char *pattern, bool hidden,
                struct strings *paths);
