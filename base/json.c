#include "base/json.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "base/unicode.h"

/* NULL if the tree is too deep. */
static const struct value *from_jansson(struct arena *arena, json_t *json, struct position at,
                                        int depth)
{
    if (depth > JSON_DEPTH_LIMIT)
        return NULL;
    struct value *value = arena_new(arena, struct value);
    value->at = at;
    if (json_is_boolean(json)) {
        value->type = VALUE_BOOLEAN;
        value->boolean = json_is_true(json);
    } else if (json_is_number(json)) {
        value->type = VALUE_NUMBER;
        value->number = json_number_value(json);
    } else if (json_is_string(json)) {
        value->type = VALUE_STRING;
        value->text = arena_string(arena, json_string_value(json));
    } else if (!json_is_null(json)) {
        value->type = json_is_array(json) ? VALUE_LIST : VALUE_MAP;
    }

    for (size_t i = 0; i < json_array_size(json); i++) {
        const struct value *item = from_jansson(arena, json_array_get(json, i), at, depth + 1);
        if (!item)
            return NULL;
        value_append(arena, value, item);
    }
    for (void *i = json_object_iter(json); i; i = json_object_iter_next(json, i)) {
        const struct value *item = from_jansson(arena, json_object_iter_value(i), at, depth + 1);
        if (!item)
            return NULL;
        value_put(arena, value, arena_string(arena, json_object_iter_key(i)), item);
    }
    return value;
}

const struct value *json_parse(struct arena *arena, const char *text, size_t length,
                               struct position origin, struct error *error)
{
    json_error_t problem;
    json_t *json = json_loadb(text, length, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &problem);
    if (!json) {
        if (!origin.line && problem.line > 0) {
            origin.line = problem.line;
            origin.column = problem.column > 0 ? problem.column : 1;
        }
        error_at(error, origin, "invalid JSON: %s", problem.text);
        return NULL;
    }
    const struct value *value = from_jansson(arena, json, origin, 0);
    json_decref(json);
    if (!value)
        error_at(error, origin, "JSON nested deeper than the limit of %d", JSON_DEPTH_LIMIT);
    return value;
}

/* Adds the string at `text`, in either kind of quotes, as a JSON one. Returns what follows it. */
static const char *add_requoted(struct buffer *strict, const char *text)
{
    char quote = *text++;
    buffer_add_byte(strict, '"');
    for (; *text && *text != quote; text++) {
        bool escape = *text == '\\' && text[1];
        text += escape;
        if ((unsigned char)*text < ' ')
            buffer_format(strict, "\\u%04x", *text);
        else
            buffer_format(strict, "%s%c", *text == '"' || (escape && *text != '\'') ? "\\" : "",
                          *text);
    }
    if (*text)
        buffer_add_byte(strict, '"');
    return text + (*text != '\0');
}

static char next_mark(const char *text)
{
    return text[strspn(text, " \t\r\n")];
}

static void make_strict(struct buffer *strict, const char *text)
{
    while (*text) {
        int word = 0;
        while (isalnum((unsigned char)text[word]) || text[word] == '_' || text[word] == '$')
            word++;
        if (word) {
            buffer_format(strict, next_mark(text + word) == ':' ? "\"%.*s\"" : "%.*s", word, text);
            text += word;
        } else if (*text == '"' || *text == '\'') {
            text = add_requoted(strict, text);
        } else {
            if (*text != ',' || (next_mark(text + 1) != ']' && next_mark(text + 1) != '}'))
                buffer_add_byte(strict, *text);
            text++;
        }
    }
}

const struct value *json_parse_leniently(struct arena *arena, const char *text,
                                         struct position origin, struct error *error)
{
    const struct value *value = json_parse(arena, text, strlen(text), origin, error);
    if (value || (next_mark(text) != '[' && next_mark(text) != '{'))
        return value;
    SCOPED_BUFFER(strict);
    make_strict(&strict, text);
    struct error ignored; /* the first one speaks of the text as it was written */
    return json_parse(arena, buffer_text(&strict), strict.length, origin, &ignored);
}

static void add_string(struct buffer *buffer, const char *text)
{
    static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    buffer_add_byte(buffer, '"');
    for (const char *end = text + strlen(text); text < end;) {
        const char *plain = text;
        while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
            text++;
        buffer_add(buffer, plain, (size_t)(text - plain));
        if (text == end)
            break;
        const char *escape = strchr(escaped, *text);
        uint32_t character = unicode_next(&text, end);
        if (escape)
            buffer_add(buffer, (char[]){'\\', letters[escape - escaped]}, 2);
        else if (character < ' ')
            buffer_format(buffer, "\\u%04X", (unsigned)character);
        else
            unicode_add(buffer, character);
    }
    buffer_add_byte(buffer, '"');
}

/* 15 digits print 3.1 as it was written; all 17 are used only if a number needs them. */
static void add_real(struct buffer *buffer, double number)
{
    char text[32];
    snprintf(text, sizeof text, "%.15g", number);
    if (strtod(text, NULL) != number)
        snprintf(text, sizeof text, "%.17g", number);
    size_t digits = strcspn(text, "e");
    buffer_add(buffer, text, digits);
    if (text[digits]) /* as 1e-5, by which histories know a matrix's value */
        buffer_format(buffer, "e%ld", strtol(text + digits + 1, NULL, 10));
}

static void add_number(struct buffer *buffer, double number)
{
    if (!isfinite(number))
        add_string(buffer, isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity");
    else if (number == trunc(number) && fabs(number) <= 0x1p53)
        buffer_format(buffer, "%lld", (long long)number);
    else
        add_real(buffer, number);
}

static void start_line(struct buffer *buffer, enum json_layout layout, int depth)
{
    if (layout == JSON_INDENTED)
        buffer_format(buffer, "\n%*s", 2 * depth, "");
}

/* Not through jansson, as copying a tree for it took longer than a small kernel test does. */
static void add_value(struct buffer *buffer, const struct value *value, enum json_layout layout,
                      int depth)
{
    switch (value->type) {
    case VALUE_NULL:
    case VALUE_UNKNOWN:
        buffer_add_text(buffer, "null");
        return;
    case VALUE_BOOLEAN:
        buffer_add_text(buffer, value->boolean ? "true" : "false");
        return;
    case VALUE_NUMBER:
        add_number(buffer, value->number);
        return;
    case VALUE_STRING:
        add_string(buffer, value->text);
        return;
    default:
        break;
    }
    bool is_list = value->type == VALUE_LIST;
    size_t count = is_list ? value->items.count : value->members.count;
    buffer_add_byte(buffer, is_list ? '[' : '{');
    for (size_t i = 0; i < count; i++) {
        if (i)
            buffer_add_byte(buffer, ',');
        start_line(buffer, layout, depth + 1);
        if (!is_list) {
            add_string(buffer, value->members.items[i].key);
            buffer_add_text(buffer, layout == JSON_INDENTED ? ": " : ":");
        }
        add_value(buffer, is_list ? value->items.items[i] : value->members.items[i].value, layout,
                  depth + 1);
    }
    if (count)
        start_line(buffer, layout, depth);
    buffer_add_byte(buffer, is_list ? ']' : '}');
}

void json_add(struct buffer *buffer, const struct value *value, enum json_layout layout)
{
    add_value(buffer, value, layout, 0);
}

char *json_text(struct arena *arena, const struct value *value)
{
    SCOPED_BUFFER(text);
    json_add(&text, value, JSON_ONE_LINE);
    return buffer_keep(&text, arena);
}

const struct value *json_duplicate(struct arena *arena, const struct value *value)
{
    SCOPED_ARENA(scratch);
    struct error error;
    const char *text = json_text(&scratch, value);
    return json_parse(arena, text, strlen(text), (struct position){0}, &error) ?: &value_null;
}
