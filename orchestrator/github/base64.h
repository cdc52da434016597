/* Base64, in which GitHub sends files, through the C library's libresolv. */
#pragma once

#include "base/arena.h"

/* Line breaks are skipped. Text that is not base64 gives no bytes. A NUL follows the last one. */
const char *base64_decode(struct arena *arena, const char *text, size_t *length);

/* With padding, on one line. */
const char *base64_encode(struct arena *arena, const void *bytes, size_t length);
