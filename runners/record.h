/* What earlier runs say of each test: how long it took, and whether it failed. */
#pragma once

#include "base/array.h"
#include "base/error.h"

struct record {
    const char *id;
    double seconds;
    bool failed;
};

/* Sorted by id. */
struct records ARRAY_OF(struct record);

/* From a journal, which even a killed run leaves. A missing or damaged one gives what it has. */
struct records records_from_journal(struct arena *arena, const char *path);

/* From a result.json, or any JSON with its shape: {"tests": [{"id": ..., "seconds": ...}]}. */
bool records_from_timings(struct arena *arena, const char *path, struct records *records,
                          struct error *error);

/* NULL if there is none. */
const struct record *records_find(const struct records *records, const char *id);
