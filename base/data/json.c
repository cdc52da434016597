#include "base/data/json.h"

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
    struct error ignored; /* the first error quotes the text as it was written */
    return json_parse(arena, buffer_text(&strict), strict.length, origin, &ignored);
}

static json_t *number_to_jansson(double number, int *digits)
{
    if (isnan(number))
        return json_string("NaN");
    if (isinf(number))
        return json_string(number < 0 ? "-Infinity" : "Infinity");
    if (number == trunc(number) && fabs(number) <= 0x1p53)
        return json_integer((json_int_t)number);

    /* 15 digits print 3.1 as it was written; all 17 are used only if a number needs them. */
    char text[32];
    snprintf(text, sizeof text, "%.15g", number);
    if (strtod(text, NULL) != number)
        *digits = 17;
    return json_real(number);
}

static json_t *string_to_jansson(const char *text)
{
    json_t *json = json_string(text);
    if (json)
        return json;
    SCOPED_BUFFER(valid);
    unicode_add_valid(&valid, text, strlen(text));
    return json_string(buffer_text(&valid));
}

static json_t *to_jansson(const struct value *value, int *digits)
{
    json_t *json = NULL;
    switch (value->type) {
    case VALUE_NULL:
    case VALUE_UNKNOWN:
        return json_null();
    case VALUE_BOOLEAN:
        return json_boolean(value->boolean);
    case VALUE_NUMBER:
        return number_to_jansson(value->number, digits);
    case VALUE_STRING:
        return string_to_jansson(value->text);
    case VALUE_LIST:
        json = json_array();
        array_each (item, &value->items)
            json_array_append_new(json, to_jansson(*item, digits));
        return json;
    default:
        json = json_object();
        array_each (member, &value->members) {
            json_t *key = string_to_jansson(member->key);
            json_object_set_new_nocheck(json, json_string_value(key),
                                        to_jansson(member->value, digits));
            json_decref(key);
        }
        return json;
    }
}

static int add_piece(const char *bytes, size_t length, void *buffer)
{
    buffer_add(buffer, bytes, length);
    return 0;
}

void json_add(struct buffer *buffer, const struct value *value, enum json_layout layout)
{
    int digits = 15;
    json_t *json = to_jansson(value, &digits);
    size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits) |
                   (layout == JSON_INDENTED ? JSON_INDENT(2) : JSON_COMPACT);
    if (json_dump_callback(json, add_piece, buffer, flags) != 0)
        out_of_memory();
    json_decref(json);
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
