/*
 * The files that `gridci init` writes are templates with placeholders.
 *
 *   @NAME@     is replaced by the text of that name. All its lines are indented like the first,
 *              and a line that becomes empty is dropped.
 *   #if NAME   keeps the lines up to its #else or #end only if that text is not empty. These nest.
 */
#pragma once

#include "base/data/value.h"

/* `placeholders` is a map of strings. Their texts are not searched for further placeholders. */
const char *placeholders_fill(struct arena *arena, const char *template,
                              const struct value *placeholders);
