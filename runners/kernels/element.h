/* The element types of buffers, and their conversions to and from double. */
#pragma once

#include "device/signature.h"
#include "runners/kernels/gridci.h"

struct element {
    const char *name;
    const char *cuda_name;
    const char *cuda_header; /* that declares it, or NULL */
    enum gridci_class type_class;
    unsigned size;
    double atol, rtol; /* as torch.testing.assert_close has them */
    int exponent_bits; /* of a float narrower than 32 bits */
};

/* NULL for a number that is no gc_type. */
const struct element *element_of(gc_type type);

/* The type of a kernel's parameter, or of what it points at; NULL if it is none of these. */
const struct element *element_of_parameter(const struct gridci_parameter *parameter);

static inline bool element_is_integer(const struct element *element)
{
    return element->type_class == GRIDCI_SIGNED || element->type_class == GRIDCI_UNSIGNED;
}

/* Floats are rounded to the nearest. Integers are cut towards zero, and wrap. */
void element_encode(const struct element *element, const double *values, size_t count, void *bytes);
void element_decode(const struct element *element, const void *bytes, size_t count, double *values);
