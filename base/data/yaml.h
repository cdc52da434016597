/* YAML through libyaml, read as GitHub reads it: core schema, aliases, no merge keys. */
#pragma once

#include "base/data/value.h"

/*
 * Parses one UTF-8 document; an empty one is null. Every node gets its position in `file`.
 * If that name ends in ".json", text must be quoted: otherwise a comment would silently become a
 * part of the next item.
 */
const struct value *yaml_parse(struct arena *arena, const char *text, const char *file,
                               struct error *error);
