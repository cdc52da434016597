/* Floats narrower than 32 bits, in the IEEE 754 layout. Valid as C and, for kernels, as C++. */
#pragma once

#include <stdint.h>
#include <string.h>

enum { MINIFLOAT_DOUBLE_FRACTION = 52, MINIFLOAT_DOUBLE_BIAS = 1023 };

/* Rounds to the nearest, ties to even. */
static inline uint32_t minifloat_encode(double value, int exponent_bits, int fraction_bits)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t sign = (uint32_t)(bits >> 63) << (exponent_bits + fraction_bits);
    uint32_t infinity = ((1U << exponent_bits) - 1) << fraction_bits;
    if (value != value)
        return sign | infinity | 1U << (fraction_bits - 1);

    const uint64_t hidden_bit = 1ULL << MINIFLOAT_DOUBLE_FRACTION;
    uint64_t significand = (bits & (hidden_bit - 1)) | hidden_bit;
    int exponent = (int)(bits >> MINIFLOAT_DOUBLE_FRACTION & 0x7FF) - MINIFLOAT_DOUBLE_BIAS +
                   (1 << (exponent_bits - 1)) - 1;
    int shift = MINIFLOAT_DOUBLE_FRACTION - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (shift > MINIFLOAT_DOUBLE_FRACTION + 1)
        return sign;

    /* The hidden bit adds one to the exponent field, and so does a carry out of the fraction. */
    uint64_t rounded =
        (significand + (1ULL << (shift - 1)) - 1 + (significand >> shift & 1)) >> shift;
    rounded += (uint64_t)(exponent < 1 ? 0 : exponent - 1) << fraction_bits;
    return sign | (rounded < infinity ? (uint32_t)rounded : infinity);
}

static inline double minifloat_decode(uint32_t bits, int exponent_bits, int fraction_bits)
{
    uint32_t fraction = bits & ((1U << fraction_bits) - 1);
    int largest = (1 << exponent_bits) - 1;
    int exponent = (int)(bits >> fraction_bits) & largest;
    uint64_t sign = bits >> (exponent_bits + fraction_bits) & 1;
    if (exponent == largest)
        return fraction ? __builtin_nan("") : sign ? -__builtin_inf() : __builtin_inf();

    /* The sign is part of the scale, as a branch on it would be mispredicted half of the time. */
    int power = (exponent ? exponent : 1) - largest / 2 - fraction_bits + MINIFLOAT_DOUBLE_BIAS;
    uint64_t scale_bits = sign << 63 | (uint64_t)power << MINIFLOAT_DOUBLE_FRACTION;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    return scale * (fraction | (exponent ? 1U << fraction_bits : 0));
}

/*
 * The two formats of one byte: E5M2, and E4M3, whose largest exponent holds numbers too, and NaN
 * only when every bit is set. What is too large becomes the largest number, as in CUDA.
 */
static inline uint8_t minifloat_encode_byte(double value, int exponent_bits)
{
    double largest = exponent_bits == 4 ? 448 : 57344;
    if (value != value)
        return 0x7F;
    double magnitude = __builtin_fabs(value) < largest ? __builtin_fabs(value) : largest;
    /* Under one more bit of exponent the largest is ordinary; the scale keeps the smaller bias. */
    double scaled = magnitude / (1 << (1 << (exponent_bits - 1)));
    return (uint8_t)((__builtin_signbit(value) ? 0x80 : 0) |
                     minifloat_encode(scaled, exponent_bits + 1, 7 - exponent_bits));
}

static inline double minifloat_decode_byte(uint8_t bits, int exponent_bits)
{
    if (exponent_bits == 5)
        return minifloat_decode(bits, 5, 2);
    if ((bits & 0x7F) == 0x7F)
        return __builtin_nan("");
    return minifloat_decode((bits & 0x80U) << 1 | (bits & 0x7FU), 5, 3) * 256;
}
