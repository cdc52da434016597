/* Text files as editors and shells save them: UTF-8 or UTF-16, with or without a byte-order mark.
 */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

/* "UTF-16LE" or "UTF-16BE" if the bytes start with its mark or with ASCII in it; otherwise NULL. */
const char *encoding_find_utf16(const char *bytes, size_t length);

/* UTF-8 text without its byte-order mark, if it has one. */
const char *encoding_skip_mark(const char *text);

/*
 * Converts a file's contents to UTF-8 without a byte-order mark, replacing what cannot be
 * converted. A file that is not UTF-16 is in the `declared` encoding, or with NULL is left as it
 * is. False if iconv does not know the encoding.
 */
bool encoding_decode(struct buffer *text, const char *declared);
