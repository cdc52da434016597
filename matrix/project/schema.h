/* The project file's JSON Schema, by which editors complete and check it. */
#pragma once

#include "base/data/value.h"

struct value *schema_of_project(struct arena *arena);
