/* A device's short model name, as opposed to the full name that its driver gives. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* Whether each word of `model` is a word of `name`, whatever their letter case: H20 is no H200. */
bool model_matches(const char *model, const char *name);

/* "H100" for "NVIDIA H100 80GB HBM3", "RTX 4090" for "NVIDIA GeForce RTX 4090". */
const char *model_of(struct arena *arena, const char *name);
