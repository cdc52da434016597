/* UTF-8 text, whatever the locale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

enum { UNICODE_REPLACEMENT = 0xFFFD };

/*
 * Returns the character at `*cursor`, which must be before `end`, and steps over it.
 * A byte that starts no valid character is stepped over alone and gives UNICODE_REPLACEMENT.
 */
uint32_t unicode_next(const char **cursor, const char *end);
void unicode_add(struct buffer *buffer, uint32_t character);

/* Adds bytes as valid UTF-8. */
void unicode_add_valid(struct buffer *buffer, const char *bytes, size_t length);

/*
 * Adds bytes as text that is harmless in XML or on a terminal: escape sequences are dropped, any
 * line ending becomes "\n", and other controls but tab become UNICODE_REPLACEMENT.
 */
void unicode_add_printable(struct buffer *buffer, const char *bytes, size_t length);

/* Adds `text` in upper case, one character for one, as .NET's ordinal comparisons do. */
void unicode_add_upper(struct buffer *buffer, const char *text);

/* Like strcmp, on the texts as unicode_add_upper gives them. */
int unicode_compare_caseless(const char *a, const char *b);

/* The columns that `text` takes on a terminal. */
size_t unicode_width(const char *text);

/* The length in bytes of the longest start of `text` that fits in `columns`. */
size_t unicode_fit(const char *text, size_t columns);
