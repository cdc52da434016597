#include "base/data/document.h"

#include <stdlib.h>

#include "base/data/yaml.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"

enum { SIZE_LIMIT = 2 << 20 };

/* Refuses a NUL or invalid UTF-8, and says where it is. */
static bool decode(struct buffer *text, const char *name, struct error *error)
{
    encoding_decode(text, NULL);
    struct position at = {name, 1, 1};
    for (const char *cursor = buffer_text(text), *end = cursor + text->length; cursor < end;) {
        const char *start = cursor;
        uint32_t character = unicode_next(&cursor, end);
        if (!character || (character == UNICODE_REPLACEMENT && cursor == start + 1))
            return error_at(error, at, "this is not UTF-8 or UTF-16 text; save the file as UTF-8");
        at.line += character == '\n';
        at.column = character == '\n' ? 1 : at.column + 1;
    }
    return true;
}

/* The UTF-16 unit of the escape "\uXXXX" at `text`, or 0. */
static uint32_t escaped_unit(const char *text)
{
    if (!text_starts_with(text, "\\u") || strspn(text + 2, "0123456789abcdefABCDEF") < 4)
        return 0;
    char digits[5] = {0};
    return (uint32_t)strtoul(memcpy(digits, text + 2, 4), NULL, 16);
}

/*
 * JSON escapes an emoji as two surrogates, which libyaml refuses. This gives it YAML's shorter
 * escape, and pads after the string so that later columns stay right.
 */
static void join_surrogates(const char *json, struct buffer *yaml)
{
    for (int padding = 0; *json;) {
        uint32_t high = escaped_unit(json);
        uint32_t low = high >> 10 == 0x36 ? escaped_unit(json + 6) : 0;
        if (low >> 10 == 0x37) {
            buffer_format(yaml, "\\U%08X", 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)));
            json += 12;
            padding += 2;
            continue;
        }
        size_t length = *json == '\\' && json[1] ? 2 : 1;
        buffer_add(yaml, json, length);
        for (; *json == '"' && padding; padding--)
            buffer_add_byte(yaml, ' ');
        json += length;
    }
}

static const struct value *parse(struct arena *arena, const char *text, const char *name,
                                 struct error *error)
{
    char first = text[strspn(text, " \t\r\n")];
    if (first != '{' && first != '[')
        return yaml_parse(arena, text, name, error);
    SCOPED_BUFFER(yaml);
    join_surrogates(text, &yaml);
    return yaml_parse(arena, buffer_text(&yaml), name, error);
}

const struct value *document_parse(struct arena *arena, const char *bytes, size_t length,
                                   const char *name, struct error *error)
{
    SCOPED_BUFFER(text);
    buffer_add(&text, bytes, length);
    return decode(&text, name, error) ? parse(arena, buffer_text(&text), name, error) : NULL;
}

bool document_read_text(const char *path, struct buffer *text, struct error *error)
{
    if (file_read(path, SIZE_LIMIT, text, error) && decode(text, path, error))
        return true;
    buffer_truncate(text, 0);
    error->status = STATUS_USAGE;
    return false;
}

const struct value *document_load(struct arena *arena, const char *path, struct error *error)
{
    SCOPED_BUFFER(text);
    return document_read_text(path, &text, error) ? parse(arena, buffer_text(&text), path, error)
                                                  : NULL;
}
