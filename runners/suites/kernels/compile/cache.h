/*
 * Compiled files, stored under a hash of their inputs. Runs may share the folder: an entry is
 * written atomically, verified when read, and copied before use. Inputs that only the compiler
 * reports are listed in the entry, and are verified too.
 */
#pragma once

#include <time.h>

#include "device/executor.h"

/* The key for `hash` and the files. */
const char *cache_key(struct arena *arena, struct hash hash, const struct includes *includes);

/* False if the entry is missing or damaged, or one of its inputs has changed. */
bool cache_fetch(const char *folder, const char *key, struct compiled *compiled);

/* Stores nothing if an input has changed since the compile `started`, or the write fails. */
void cache_store(const char *folder, const char *key, const struct compiled *compiled,
                 struct timespec started);

/* Removes the entries that were used longest ago, until at most `size` bytes are left. */
void cache_trim(const char *folder, double size);
