/* JUnit files as tools and editors write them, which is often not XML. */
#include "results/formats.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"

/* The length of the "<?xml ... ?>" at the start of `text`, with any space before it; or 0. */
static size_t declaration_length(const char *text)
{
    const char *end =
        text_starts_with(text + strspn(text, " \t\r\n"), "<?xml ") ? strstr(text, "?>") : NULL;
    return end ? (size_t)(end - text) + strlen("?>") : 0;
}

/* The encoding that the declaration names, unless that is a form of Unicode; otherwise NULL. */
static const char *declared_encoding(struct arena *arena, const char *text)
{
    struct strings words =
        text_split(arena, arena_copy(arena, text, declaration_length(text)), " \t\r\n=\"'");
    int key = text_index("encoding", words.items);
    const char *name = key < 0 ? NULL : words.items[key + 1];
    return name && strncasecmp(name, "utf", strlen("utf")) != 0 ? name : NULL;
}

static bool is_forbidden(unsigned long character)
{
    return character < ' ' ? !character || !strchr("\t\r\n", (int)character)
                           : character >> 11 == 0x1B || character >> 1 == 0x7FFF;
}

/* Steps over one character, or over a reference such as "&#27;" to one that XML forbids. */
static uint32_t next_character(const char **cursor, const char *end)
{
    if (text_starts_with(*cursor, "&#")) {
        bool hex = (*cursor)[2] == 'x';
        char *rest;
        unsigned long character = strtoul(*cursor + 2 + hex, &rest, hex ? 16 : 10);
        if (*rest == ';' && is_forbidden(character)) {
            *cursor = rest + 1;
            return (uint32_t)character;
        }
    }
    return unicode_next(cursor, end);
}

/* Colour codes are dropped, and whatever else XML cannot hold is replaced. */
static void add_allowed(struct buffer *text, const char *cursor, const char *end)
{
    while (cursor < end) {
        const char *start = cursor;
        while (*cursor >= ' ' && isascii(*cursor) && *cursor != '&')
            cursor++;
        buffer_add(text, start, (size_t)(cursor - start));
        if (cursor == end)
            break;
        uint32_t character = next_character(&cursor, end);
        size_t code =
            character == '\033' && *cursor == '[' ? 1 + strspn(cursor + 1, "0123456789;") : 0;
        if (code && isalpha((unsigned char)cursor[code]))
            cursor += code + 1;
        else
            unicode_add(text, is_forbidden(character) ? UNICODE_REPLACEMENT : character);
    }
}

bool junit_decode(const struct buffer *bytes, const char *path, struct buffer *text,
                  struct error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(decoded);
    buffer_add(&decoded, bytes->bytes, bytes->length);
    const char *encoding = declared_encoding(&scratch, buffer_text(bytes));
    if (!encoding_decode(&decoded, encoding))
        return error_at(error, (struct position){path, 1, 1}, "unknown encoding '%.100s'",
                        encoding ?: "UTF-16");
    const char *start = buffer_text(&decoded);
    const char *end = start + decoded.length;
    /* Blanks in its place keep the positions in errors right. */
    for (size_t left = declaration_length(start); left--; start++)
        buffer_add_byte(text, *start == '\n' ? '\n' : ' ');
    add_allowed(text, start, end);
    return true;
}
