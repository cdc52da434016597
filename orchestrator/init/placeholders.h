/*
 * The files that `gridci init` writes are templates with blanks.
 *
 *   @NAME@     stands for the blank of that name. Further lines of its text are indented as its
 *              first is, and a line that it leaves empty is dropped.
 *   #if NAME   keeps the lines up to its #else or #end only if that blank is not empty. These nest.
 */
#pragma once

#include "base/data/value.h"

/* `blanks` is a map of strings. What they hold is never taken for a blank itself. */
const char *blanks_fill(struct arena *arena, const char *template, const struct value *blanks);
