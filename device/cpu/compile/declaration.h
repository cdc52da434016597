/* Where a declaration in preprocessed C++ ends, and what it declares, found without a parser. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

struct declaration {
    const char *start, *end;
    struct strings names;
    bool is_function;
    bool is_operator;  /* which is used without its name */
    bool is_on_device; /* it says so, or one of its members does */
    bool is_kernel;
    bool is_constexpr;
    bool is_broken; /* its brackets do not match */
};

/* Reads the one that starts at a token of a namespace. */
struct declaration declaration_read(struct arena *arena, const char *start);
