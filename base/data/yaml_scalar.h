/* The types of scalars in YAML's core schema. Each function changes a string's type in place. */
#pragma once

#include "base/data/value.h"

/* For a scalar that has neither quotes nor a tag. */
bool yaml_infer_type(struct value *value, struct error *error);

/* For a scalar with a tag such as !!str. `plain` says that it has no quotes. */
bool yaml_apply_tag(struct value *value, const char *tag, bool plain, struct error *error);
