/* Where a declaration in preprocessed C++ ends, and what it declares, found without a parser. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

struct declaration {
    const char *start, *end;
    struct strings names;
    bool is_function;
    bool is_operator;  /* so it is used without its name */
    bool is_on_device; /* it or a member is __device__ or the like */
    bool is_kernel;
    bool is_constexpr;
    bool is_broken; /* its brackets do not match */
};

/* Reads the declaration that starts at a token in namespace scope. */
struct declaration declaration_read(struct arena *arena, const char *start);
