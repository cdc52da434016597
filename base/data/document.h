/* YAML, JSON and text files that people write, in the encodings of base/encoding.h. */
#pragma once

#include "base/buffer.h"
#include "base/data/value.h"

/*
 * Loads a file of at most 2 MiB. JSON is read as the YAML that it is, which keeps each value's
 * position and each number's spelling.
 */
const struct value *document_load(struct arena *arena, const char *path, struct error *error);

/* The same for bytes in memory; `name` is what positions and messages call them. */
const struct value *document_parse(struct arena *arena, const char *bytes, size_t length,
                                   const char *name, struct error *error);

/* Reads a file of plain text into the empty buffer `text`, as UTF-8. */
bool document_read_text(const char *path, struct buffer *text, struct error *error);
