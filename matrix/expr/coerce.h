/* How GitHub turns one type into another, and compares values of any types. */
#pragma once

#include "base/data/value.h"

bool coerce_boolean(const struct value *value);

/* NaN for what is no number. */
double coerce_number(const struct value *value);

/* Null is "", a list is "Array", a map is "Object", and what is unknown keeps its ${{ }}. */
const char *coerce_text(struct arena *arena, const struct value *value);

enum order { ORDER_LESS, ORDER_EQUAL, ORDER_GREATER, ORDER_NONE };

/* Strings ignore case, mixed scalars compare as numbers, and a list or map equals only itself. */
enum order coerce_compare(const struct value *a, const struct value *b);

static inline bool coerce_equal(const struct value *a, const struct value *b)
{
    return coerce_compare(a, b) == ORDER_EQUAL;
}
