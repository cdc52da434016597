/*
 * Files of one import that give the same cell, but are not retries of it: a.xml under two folders,
 * or two commands that were both named "test". Each is made a part of the cell, so that it counts.
 */
#pragma once

#include "results/files.h"

/* Starts as `{.arena = arena}`. */
struct parts {
    struct arena *arena;
    bool one_run; /* the caller says so, whatever the files' places and times */
    struct ARRAY_OF(struct part) seen;
};

/* Sets the result's shard to its path, if it would otherwise replace an earlier result. */
void parts_separate(struct parts *parts, const struct result_file *file,
                    struct cell_result *result);
