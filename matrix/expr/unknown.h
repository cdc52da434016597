/*
 * Values that cannot be known before a run, such as a step's output. Whatever is computed from one
 * is unknown too, and remembers the paths that it waits for.
 */
#pragma once

#include "base/data/value.h"

enum truth { TRUTH_NO, TRUTH_YES, TRUTH_MAYBE };

/* What a VALUE_UNKNOWN waits for. An open map, whose missing keys are unknown, has one too. */
struct unknown {
    struct strings awaited; /* such as "needs.setup.outputs.gpus" */
    bool is_path;           /* the value is the one thing awaited, and not made from it */
    enum truth truth;       /* `x && false` is falsy whatever x is */

    /* Optional, for keys that are slow to look up. A NULL result leaves the key unknown. */
    const struct value *(*supply)(void *source, const char *key);
    void *source;
};

struct value *unknown_at(struct arena *arena, const char *path);
struct value *unknown_open_map(struct arena *arena, const char *path);

/* A value made from things that wait for these paths. */
struct value *unknown_from(struct arena *arena, const struct strings *awaited);

/* Like value_get, but unknown and not NULL where `container` may yet turn out to have the key. */
const struct value *unknown_member(struct arena *arena, const struct value *container,
                                   const char *key);

/* Whether any part of `value` is unknown. Adds what it waits for, leaving out repeats. */
bool unknown_collect(struct arena *arena, const struct value *value, struct strings *awaited);

enum truth unknown_truth(const struct value *value);

/* `a && b`, `a || b` and `a == text`, for values that may be unknown. */
const struct value *unknown_and(struct arena *arena, const struct value *a, const struct value *b);
const struct value *unknown_or(struct arena *arena, const struct value *a, const struct value *b);
const struct value *unknown_equals(struct arena *arena, const struct value *a, const char *text);
