/* YAML through libyaml, read as GitHub reads it: core schema, aliases, no merge keys. */
#pragma once

#include "base/data/value.h"

enum {
    YAML_DEPTH_LIMIT = 50,
    YAML_NODE_LIMIT = 50000, /* counting an alias as all that it stands for */
    YAML_TEXT_LIMIT = 10 << 20,
};

/*
 * Parses one UTF-8 document; an empty one is null. Every node gets its position in `file`.
 * On failure, `*syntax` says whether libyaml refused the text, as opposed to a rule of ours.
 */
const struct value *yaml_parse(struct arena *arena, const char *text, size_t length,
                               const char *file, bool *syntax, struct error *error);
