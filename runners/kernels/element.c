#include "runners/kernels/element.h"

#include "base/array.h"
#include "device/minifloat.h"

static const struct element elements[] = {
    [gc_f64] = {"f64", "double", NULL, GRIDCI_FLOAT, 8, 1e-7, 1e-7},
    [gc_f32] = {"f32", "float", NULL, GRIDCI_FLOAT, 4, 1e-5, 1.3e-6},
    [gc_f16] = {"f16", "__half", "cuda_fp16.h", GRIDCI_FLOAT, 2, 1e-5, 1e-3, 5},
    [gc_bf16] = {"bf16", "__nv_bfloat16", "cuda_bf16.h", GRIDCI_BRAIN_FLOAT, 2, 1e-5, 1.6e-2, 8},
    [gc_i64] = {"i64", "int64_t", NULL, GRIDCI_SIGNED, 8},
    [gc_i32] = {"i32", "int32_t", NULL, GRIDCI_SIGNED, 4},
    [gc_i16] = {"i16", "int16_t", NULL, GRIDCI_SIGNED, 2},
    [gc_i8] = {"i8", "int8_t", NULL, GRIDCI_SIGNED, 1},
    [gc_u64] = {"u64", "uint64_t", NULL, GRIDCI_UNSIGNED, 8},
    [gc_u32] = {"u32", "uint32_t", NULL, GRIDCI_UNSIGNED, 4},
    [gc_u16] = {"u16", "uint16_t", NULL, GRIDCI_UNSIGNED, 2},
    [gc_u8] = {"u8", "uint8_t", NULL, GRIDCI_UNSIGNED, 1},
};

const struct element *element_of(gc_type type)
{
    return (size_t)type < COUNT_OF(elements) ? &elements[type] : NULL;
}

const struct element *element_of_parameter(const struct gridci_parameter *parameter)
{
    for (const struct element *element = elements; element < elements + COUNT_OF(elements);
         element++)
        if (element->type_class == parameter->type_class && element->size == parameter->size)
            return element;
    return NULL;
}

static uint64_t to_integer(double value)
{
    if (value >= 0x1p63)
        return value < 0x1p64 ? (uint64_t)value : UINT64_MAX;
    return value >= -0x1p63 ? (uint64_t)(int64_t)value : 1ULL << 63;
}

#define ENCODE(type, expression)                                                                   \
    for (size_t i = 0; i < count; i++)                                                             \
    ((type *)bytes)[i] = (type)(expression)

void element_encode(const struct element *element, const double *values, size_t count, void *bytes)
{
    int exponent_bits = element->exponent_bits;
    if (exponent_bits)
        ENCODE(uint16_t, minifloat_encode(values[i], exponent_bits, 15 - exponent_bits));
    else if (element == &elements[gc_f32])
        ENCODE(float, values[i]);
    else if (element == &elements[gc_f64])
        ENCODE(double, values[i]);
    else if (element->size == 8)
        ENCODE(uint64_t, to_integer(values[i]));
    else if (element->size == 4)
        ENCODE(uint32_t, to_integer(values[i]));
    else if (element->size == 2)
        ENCODE(uint16_t, to_integer(values[i]));
    else
        ENCODE(uint8_t, to_integer(values[i]));
}

#define DECODE(type_name, type)                                                                    \
    case type_name:                                                                                \
        for (size_t i = 0; i < count; i++)                                                         \
            values[i] = (double)((const type *)bytes)[i];                                          \
        break

void element_decode(const struct element *element, const void *bytes, size_t count, double *values)
{
    int exponent_bits = element->exponent_bits;
    switch (element - elements) {
        DECODE(gc_f64, double);
        DECODE(gc_f32, float);
        DECODE(gc_i64, int64_t);
        DECODE(gc_i32, int32_t);
        DECODE(gc_i16, int16_t);
        DECODE(gc_i8, int8_t);
        DECODE(gc_u64, uint64_t);
        DECODE(gc_u32, uint32_t);
        DECODE(gc_u16, uint16_t);
        DECODE(gc_u8, uint8_t);
    default:
        for (size_t i = 0; i < count; i++)
            values[i] =
                minifloat_decode(((const uint16_t *)bytes)[i], exponent_bits, 15 - exponent_bits);
    }
}
