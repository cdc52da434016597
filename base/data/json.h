/* JSON as programs write it, through jansson. Files that people write go through document.h. */
#pragma once

#include "base/buffer.h"
#include "base/data/value.h"

enum { JSON_DEPTH_LIMIT = 100 };

/*
 * Parses strict JSON into a tree whose every node is at `origin`. A syntax error gives its own
 * line and column, unless `origin` has a line: then the text is only a part of that file.
 */
const struct value *json_parse(struct arena *arena, const char *text, size_t length,
                               struct position origin, struct error *error);

/*
 * The same, but a list or map may also have what GitHub's fromJSON accepts: single quotes, keys
 * without quotes, and a comma after the last item.
 */
const struct value *json_parse_leniently(struct arena *arena, const char *text,
                                         struct position origin, struct error *error);

enum json_layout { JSON_ONE_LINE, JSON_INDENTED };

/* Adds valid JSON for any tree: broken UTF-8 is replaced, and NaN and infinities become strings. */
void json_add(struct buffer *buffer, const struct value *value, enum json_layout layout);

/* The same on one line, as text that the arena owns. */
char *json_text(struct arena *arena, const struct value *value);

/* A copy that shares nothing with the original, and has no positions. */
const struct value *json_duplicate(struct arena *arena, const struct value *value);
