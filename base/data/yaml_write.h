/* YAML for people to read and edit, through libyaml. */
#pragma once

#include "base/data/value.h"

/* The tree in block style. yaml_parse gives it back, with each number spelled as it was. */
const char *yaml_text(struct arena *arena, const struct value *value);
