/* Compiled files, kept under a name that depends on all that went into them. */
#pragma once

#include "base/array.h"
#include "base/hash.h"

/*
 * Adds a source file, and each header that it may include from its own folder or from `include`.
 * Conditions are ignored, which can only add files. An include whose name is a macro cannot be
 * followed, so it makes the key one of a kind.
 */
bool cache_hash_source(struct hash *hash, const char *path, const struct strings *include,
                       struct error *error);

/* The place in `folder` for what the hash describes. */
const char *cache_path(struct arena *arena, const char *folder, struct hash *hash);

/* Copies a finished file to its place, in one step: other runs may be reading or writing it. */
bool cache_store(const char *built, const char *path, struct error *error);
