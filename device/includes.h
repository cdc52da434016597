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
    struct strings names;                   /* that any #include gives, found or not */
    bool incomplete;                        /* an #include has a macro for its name */
};

/* CPATH and similar variables. Ends with NULL. */
extern const char *const includes_variables[];

/*
 * Finds each header that `path` and the `forced` headers may include from their own folders, from
 * `folders` or from includes_variables. Conditions and comments are ignored, which can only add
 * files.
 */
bool includes_find(struct arena *arena, const char *path, const struct strings *forced,
                   const struct strings *folders, struct includes *includes, struct error *error);

/* Adds the files that a compiler has listed as a rule for make, but for those under `scratch`. */
void includes_read_rule(struct arena *arena, const char *path, const char *scratch,
                        struct strings *files);
