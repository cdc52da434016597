#include "base/data/document.h"

#include <stdlib.h>

#include "base/data/json.h"
#include "base/data/yaml.h"
#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"

enum { BYTE_ORDER_MARK = 0xFEFF };

static struct position position_at_end(const char *name, const struct buffer *text)
{
    struct position at = {name, 1, 1};
    for (const char *cursor = buffer_text(text), *end = cursor + text->length; cursor < end;) {
        bool newline = unicode_next(&cursor, end) == '\n';
        at.line += newline;
        at.column = newline ? 1 : at.column + 1;
    }
    return at;
}

static uint32_t utf16_unit(const unsigned char *bytes, bool big_endian)
{
    return (uint32_t)(bytes[!big_endian] << 8 | bytes[big_endian]);
}

static bool decode_utf16(const unsigned char *bytes, size_t length, bool big_endian,
                         struct buffer *text)
{
    for (size_t i = 0; i + 1 < length; i += 2) {
        uint32_t unit = utf16_unit(bytes + i, big_endian);
        uint32_t next = i + 3 < length ? utf16_unit(bytes + i + 2, big_endian) : 0;
        uint32_t pair = unicode_from_surrogates(unit, next);
        if (!pair && (!unit || unit >> 11 == 0x1B))
            return false;
        if (i || unit != BYTE_ORDER_MARK)
            unicode_add(text, pair ? pair : unit);
        i += pair ? 2 : 0;
    }
    return length % 2 == 0;
}

static bool decode_utf8(const char *bytes, size_t length, struct buffer *text)
{
    const char *end = bytes + length;
    const char *valid = bytes;
    while (valid < end) {
        const char *next = valid;
        uint32_t character = unicode_next(&next, end);
        if (!character || (character == UNICODE_REPLACEMENT && next == valid + 1))
            break;
        if (valid == end - length && character == BYTE_ORDER_MARK)
            bytes = next;
        valid = next;
    }
    buffer_add(text, bytes, (size_t)(valid - bytes));
    return valid == end;
}

/* Without a mark, UTF-16 shows by the zero byte in its first character, which is ASCII. */
static bool decode(const char *bytes, size_t length, struct buffer *text)
{
    const unsigned char *start = (const unsigned char *)bytes;
    for (int big_endian = 0; length >= 2 && big_endian <= 1; big_endian++) {
        uint32_t first = utf16_unit(start, big_endian);
        if (first == BYTE_ORDER_MARK || (first && first < 0x80))
            return decode_utf16(start, length, big_endian, text);
    }
    return decode_utf8(bytes, length, text);
}

static uint32_t escaped_unit(const char *text)
{
    if (!text_starts_with(text, "\\u"))
        return 0;
    char digits[5] = {0};
    return (uint32_t)strtoul(memcpy(digits, text + 2, 4), NULL, 16);
}

/* Respells the two things in valid JSON that libyaml commonly refuses, moving no later token. */
static void respell_json(const char *json, struct buffer *yaml)
{
    int padding = 0;
    while (*json) {
        uint32_t high = escaped_unit(json);
        uint32_t pair = high ? unicode_from_surrogates(high, escaped_unit(json + 6)) : 0;
        if (pair) {
            buffer_format(yaml, "\\U%08X", pair);
            json += 12;
            padding += 2;
        } else if (*json == '\\') {
            buffer_add(yaml, json, 2);
            json += 2;
        } else if (*json == '"') {
            buffer_format(yaml, "\"%*s", padding, "");
            json++;
            padding = 0;
        } else {
            buffer_add_byte(yaml, (char)(*json == '\t' ? ' ' : *json));
            json++;
        }
    }
}

static const struct value *parse_text(struct arena *arena, const struct buffer *text,
                                      const char *name, struct error *error)
{
    const char *source = buffer_text(text);
    char first = source[strspn(source, " \t\r\n")];
    bool must_be_json = text_ends_with(name, ".json");
    const struct value *json = NULL;
    if (must_be_json || first == '{' || first == '[')
        json = json_parse(arena, source, text->length, (struct position){.file = name}, error);

    /* As YAML, a comment in a JSON list would silently become a part of the next item. */
    if (must_be_json && !json) {
        if (strstr(error->message, "near '/'") || strstr(error->message, "near '#'"))
            error_set(error, STATUS_USAGE, "%s; JSON has no comments", error->message);
        else if (strstr(error->message, "near ']'") || strstr(error->message, "near '}'"))
            error_set(error, STATUS_USAGE, "%s; is there a comma before it?", error->message);
        return NULL;
    }

    bool syntax;
    if (!json)
        return yaml_parse(arena, source, text->length, name, &syntax, error);
    SCOPED_BUFFER(yaml);
    respell_json(source, &yaml);
    const struct value *placed = yaml_parse(arena, yaml.bytes, yaml.length, name, &syntax, error);
    return syntax ? json : placed;
}

static bool decode_or_refuse(const char *bytes, size_t length, const char *name,
                             struct buffer *text, struct error *error)
{
    return decode(bytes, length, text) ||
           error_at(error, position_at_end(name, text),
                    "this is not UTF-8 or UTF-16 text; save the file as UTF-8");
}

const struct value *document_parse(struct arena *arena, const char *bytes, size_t length,
                                   const char *name, struct error *error)
{
    SCOPED_BUFFER(text);
    return decode_or_refuse(bytes, length, name, &text, error)
               ? parse_text(arena, &text, name, error)
               : NULL;
}

bool document_read_text(const char *path, struct buffer *text, struct error *error)
{
    SCOPED_BUFFER(bytes);
    if (file_read(path, DOCUMENT_SIZE_LIMIT, &bytes, error))
        return decode_or_refuse(buffer_text(&bytes), bytes.length, path, text, error);
    error->status = STATUS_USAGE;
    return false;
}

const struct value *document_load(struct arena *arena, const char *path, struct error *error)
{
    SCOPED_BUFFER(text);
    return document_read_text(path, &text, error) ? parse_text(arena, &text, path, error) : NULL;
}
