/* Operations on NUL-terminated strings. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/array.h"

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The ending for a count of things: "1 test", "2 tests". */
static inline const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

bool text_ends_with(const char *text, const char *suffix);

/* The index of `word` among the NULL-terminated `choices`, or -1. `choices` may be NULL. */
int text_index(const char *word, const char *const *choices);

/* The choice that `word` is most likely a typo for, or NULL if none is close. */
const char *text_nearest(const char *word, const char *const *choices);

char *text_trim(struct arena *arena, const char *text);

/* The pieces between any of the bytes in `separators`, without the empty ones. */
struct strings text_split(struct arena *arena, const char *text, const char *separators);
char *text_join(struct arena *arena, const struct strings *pieces, const char *separator);

/* The same words with one space between them, and none around. `blanks` are what parts them. */
char *text_single_spaced(struct arena *arena, const char *text, const char *blanks);

/* Splits into words as a shell does, with quotes and backslashes. False for an open quote. */
bool text_shell_words(struct arena *arena, const char *text, struct strings *words);

/* `text` as one shell word, quoted only if it needs to be. */
const char *text_shell_quote(struct arena *arena, const char *text);

/* The words as a command line, each quoted likewise. */
const char *text_shell_join(struct arena *arena, const struct strings *words);

/* A short file name that resembles `text`. Different texts may give the same one. */
char *text_slug(struct arena *arena, const char *text);
