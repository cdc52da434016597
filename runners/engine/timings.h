/* How long each test took in an earlier run. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

enum { LARGEST_TIMINGS = 256 << 20 };

struct timing {
    const char *id;
    double seconds;
};

/* Sorted by id. */
struct timings ARRAY_OF(struct timing);

/* From a journal, which even a killed run leaves. An empty or damaged one gives what it has. */
struct timings timings_from_journal(struct arena *arena, const struct buffer *text);

/* From a result.json, or any JSON with its shape: {"tests": [{"id": ..., "seconds": ...}]}. */
bool timings_from_file(struct arena *arena, const char *path, struct timings *timings,
                       struct error *error);

/* NULL if there is none. */
const struct timing *timings_find(const struct timings *timings, const char *id);
