/* File names as text. Only the last five functions ask the system anything. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* `path` as seen from `folder`: unchanged if it is absolute or the folder is ".". */
const char *path_join(struct arena *arena, const char *folder, const char *path);

/* The folder that holds `path`; "." if it names none. */
const char *path_folder(struct arena *arena, const char *path);

/* What follows the last slash, or all of it. */
const char *path_name(const char *path);

/* Whether `path` is `folder` or lies below it, by their spelling. */
bool path_is_within(const char *path, const char *folder);

/* `path` from the root, taking the current folder as its start. */
const char *path_absolute(struct arena *arena, const char *path);

/* The relative path from one folder to another, such as "../b" or "."; `to` itself if either is
 * absent. */
const char *path_between(struct arena *arena, const char *from, const char *to);

/* An absolute `path` without links, or `path` itself if there is no such file. */
const char *path_resolve(struct arena *arena, const char *path);

/* The nearest folder, from the absolute `folder` upwards, that has an entry `name`; or NULL. */
const char *path_find_above(struct arena *arena, const char *folder, const char *name);

/* For messages: an absolute `path` made relative if it is below the current folder. */
const char *path_to_display(const char *path);
