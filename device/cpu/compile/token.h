/* Steps through preprocessed C++. A token is a pointer to its first byte. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

/* The words that put something on the device. The prelude leaves them in the text. */
#define TOKEN_DEVICE_MARKS "__global__ __device__ __constant__ __managed__"

/* A line marker or pragma is one token, as is any byte that is in no word, number or string. */
const char *token_end(const char *text);

/* The next token, skipping blanks, line markers and pragmas. */
const char *token_next(const char *text);

bool token_is_word(const char *text);
bool token_equals(const char *text, const char *word);
bool token_is_any(const char *text, const char *blank_separated_words);

/* The bracket that closes this one; NULL if it opens none, or is never closed. */
const char *token_closing(const char *token);

/* Adds the newlines and markers of dropped text, so that later lines keep their numbers. */
void token_keep_lines(const char *start, const char *end, struct buffer *output);

/* At a marker, notes whether what follows is the user's: not the system's, nor in `own_folder`. */
void token_follow_marker(const char *token, const char *own_folder, bool *is_users);
