/* Base64, in which GitHub sends files. */
#pragma once

#include "base/buffer.h"

/* Adds the bytes that `text` stands for, passing over padding, line breaks and all but digits. */
void base64_decode(struct buffer *bytes, const char *text);

/* With padding, on one line. */
char *base64_encode(struct arena *arena, const void *bytes, size_t length);
