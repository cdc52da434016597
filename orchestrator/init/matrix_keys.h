/* The keys of a matrix, from which `gridci init` guesses names, runners, images and devices. */
#pragma once

#include "matrix/project/expand.h"

/* The usual names of some keys, for matrix_keys_find. */
#define IMAGE_KEYS "image container docker-image container-image"
#define RUNNER_KEYS "runner runs-on runs_on os"
#define OPTIONS_KEYS "container-options container_options docker-options options"

struct matrix_keys {
    struct arena *arena;
    struct combinations cells;
    struct strings names; /* those that can follow "matrix.", and never hold a map */
};

struct matrix_keys matrix_keys_list(struct arena *arena, const struct combinations *cells);

/* The first of the space-separated `words` that is a key, as the matrix spells it; or NULL. */
const char *matrix_keys_find(const struct matrix_keys *keys, const char *words);

/* One cell's value as text; "" if it has none. */
const char *matrix_keys_text(const struct matrix_keys *keys, size_t cell, const char *key);

/* Whether any cell's value is a map. */
bool matrix_keys_has_map(const struct matrix_keys *keys, const char *key);
