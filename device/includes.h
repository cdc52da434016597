/* The files that a source is made of, found without a compiler. */
#pragma once

#include "base/array.h"
#include "base/error.h"

struct included {
    const char *spelling; /* as an #include has it; for the first file, its path */
    const char *path;     /* from the root, through no link but perhaps the last */
    const char *text;
    size_t length;
};

struct includes {
    struct ARRAY_OF(struct included) files; /* the source itself is the first */
    bool incomplete;                        /* an #include has a macro for its name */
};

/*
 * Finds each header that `path` may include from its own folder, from `folders` or from CPATH and
 * its kin. Conditions and comments are ignored, which can only add files.
 */
bool includes_find(struct arena *arena, const char *path, const struct strings *folders,
                   struct includes *includes, struct error *error);
