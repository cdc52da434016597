/* Shared libraries that are loaded at run time, as every vendor's is. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* A function to look up, and where its address goes in a struct of function pointers. */
struct symbol {
    const char *name;
    size_t offset;
    const char *older_name; /* tried second; may be NULL */
    bool optional;          /* left NULL if it is absent */
};

/* Loads the first of the NULL-terminated `names` that is installed, and never unloads it. */
void *library_open(const char *const *names, struct error *error);

bool library_bind(void *library, const struct symbol *symbols, size_t count, void *functions,
                  struct error *error);

/* The file that the function at `address` was loaded from. */
const char *library_path(const void *address);
