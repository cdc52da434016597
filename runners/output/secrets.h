/* Hides secrets in saved logs and artifacts, which GitHub does not mask. */
#pragma once

#include "base/process/capture.h"
#include "base/process/environment.h"

/* The values of the variables that are `declared`, or whose names look secret; line by line. */
struct strings secrets_find(struct arena *arena, const struct environment *environment,
                            const struct strings *declared);

/* The password of the first URL in `text` that is like "https://user:password@host"; or NULL. */
const char *secrets_next_url_password(const char *text, size_t *length);

/* Adds the bytes to `output`, with "***" for each secret. */
void secrets_hide(const struct strings *secrets, const char *bytes, size_t length,
                  struct buffer *output);

/* The same for a text, which is returned itself if it holds none. */
const char *secrets_hide_text(struct arena *arena, const struct strings *secrets, const char *text);

/* The length of the longest start of `bytes` whose end cannot be within a secret. */
size_t secrets_safe_cut(const struct strings *secrets, const char *bytes, size_t length);

/* Shortens two ends of some output by any piece of a secret that the gap has cut through. */
void secrets_trim_cut(const struct strings *secrets, struct capture_ends *ends);
