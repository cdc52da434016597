/* YAML and JSON files as people save them: UTF-8 or UTF-16, with any line ending or mark. */
#pragma once

#include "base/buffer.h"
#include "base/data/value.h"

enum { DOCUMENT_SIZE_LIMIT = 2 << 20 };

/* Loads a file, keeping positions. A name that ends in ".json" must hold strict JSON. */
const struct value *document_load(struct arena *arena, const char *path, struct error *error);

/* Adds a file of plain text to `text`, as UTF-8. */
bool document_read_text(const char *path, struct buffer *text, struct error *error);

/* document_load for bytes in memory; `name` is what positions and messages call them. */
const struct value *document_parse(struct arena *arena, const char *bytes, size_t length,
                                   const char *name, struct error *error);
