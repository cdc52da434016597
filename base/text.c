#include "base/text.h"

#include <ctype.h>
#include <sys/param.h>

#include "base/buffer.h"

enum { LONGEST_SUGGESTION = 63, LONGEST_SLUG = 100 };

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && text_equal(text + length - strlen(suffix), suffix);
}

int text_index(const char *word, const char *const *choices)
{
    for (int i = 0; choices && choices[i]; i++)
        if (text_equal(word, choices[i]))
            return i;
    return -1;
}

/* Edits from `a` to `b`, where swapping two neighbours is one and letter case is free. */
static int edit_distance(const char *a, int rows, const char *b, int columns)
{
    int cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1] = {0};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            int differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            int best = MIN(cost[i - 1][j - 1] + differs, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *text_nearest(const char *word, const char *const *choices)
{
    size_t length = strlen(word);
    int best = length > 5 ? 3 : 2;
    const char *nearest = NULL;
    for (; length <= LONGEST_SUGGESTION && *choices; choices++) {
        if (strlen(*choices) > LONGEST_SUGGESTION)
            continue;
        int distance = edit_distance(word, (int)length, *choices, (int)strlen(*choices));
        if (distance < best) {
            best = distance;
            nearest = *choices;
        }
    }
    return nearest;
}

char *text_trim(struct arena *arena, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return arena_copy(arena, text, length);
}

struct strings text_split(struct arena *arena, const char *text, const char *separators)
{
    struct strings pieces = {0};
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        array_push(arena, &pieces, arena_copy(arena, text, length));
        text += length;
    }
    return pieces;
}

char *text_join(struct arena *arena, const struct strings *pieces, const char *separator)
{
    SCOPED_BUFFER(joined);
    for (size_t i = 0; i < pieces->count; i++)
        buffer_format(&joined, "%s%s", i ? separator : "", pieces->items[i]);
    return buffer_keep(&joined, arena);
}

char *text_single_spaced(struct arena *arena, const char *text, const char *blanks)
{
    struct strings words = text_split(arena, text, blanks);
    return text_join(arena, &words, " ");
}

/* Adds one word to `word` and returns what follows it, or NULL for an open quote. */
static const char *read_shell_word(const char *text, struct buffer *word)
{
    char quote = 0;
    for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
        bool escapes = *text == '\\' && text[1] && quote != '\'';
        if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '\'' || *text == '"'))
            quote = *text;
        else if (escapes && (!quote || strchr("\"\\$`", text[1])))
            buffer_add_byte(word, *++text);
        else
            buffer_add_byte(word, *text);
    }
    return quote ? NULL : text;
}

bool text_shell_words(struct arena *arena, const char *text, struct strings *words)
{
    while (*(text += strspn(text, " \t\r\n\v\f"))) {
        SCOPED_BUFFER(word);
        text = read_shell_word(text, &word);
        if (!text)
            return false;
        array_push(arena, words, buffer_keep(&word, arena));
    }
    return true;
}

const char *text_shell_quote(struct arena *arena, const char *text)
{
    bool plain = *text != '\0';
    SCOPED_BUFFER(escaped);
    for (const char *c = text; *c; c++) {
        plain = plain && (isalnum((unsigned char)*c) || strchr("_-+=.,:/@%", *c));
        if (*c == '\'')
            buffer_add_text(&escaped, "'\\''");
        else
            buffer_add_byte(&escaped, *c);
    }
    return plain ? text : arena_format(arena, "'%s'", buffer_text(&escaped));
}

const char *text_shell_join(struct arena *arena, const struct strings *words)
{
    SCOPED_BUFFER(line);
    array_each (word, words)
        buffer_join(&line, " ", text_shell_quote(arena, *word));
    return buffer_keep(&line, arena);
}

char *text_slug(struct arena *arena, const char *text)
{
    SCOPED_BUFFER(slug);
    bool gap = false;
    for (; *text && slug.length < LONGEST_SLUG; text++) {
        bool kept = isalnum((unsigned char)*text) || *text == '_' || (*text == '.' && slug.length);
        if (kept && gap && slug.length)
            buffer_add_byte(&slug, '-');
        if (kept)
            buffer_add_byte(&slug, *text);
        gap = !kept;
    }
    return slug.length ? buffer_keep(&slug, arena) : arena_string(arena, "_");
}
