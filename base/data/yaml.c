#include "base/data/yaml.h"

#include <sys/param.h>
#include <yaml.h>

#include "base/data/yaml_scalar.h"
#include "base/text.h"

/* An alias counts as all that it stands for. */
enum { DEPTH_LIMIT = 50, NODE_LIMIT = 50000, TEXT_LIMIT = 10 << 20 };

/* What a node would cost with every alias in it written out. */
struct extent {
    size_t nodes;
    size_t text;
    int depth;
};

struct anchor {
    const char *name;
    const struct value *value;
    struct extent extent;
};

struct reader {
    struct arena *arena;
    const char *file;
    const char *source;
    bool is_json;
    yaml_parser_t parser;
    yaml_event_t event;
    struct ARRAY_OF(struct anchor) anchors;
    struct extent total;
    struct error *error;
};

static struct position position_of(const struct reader *reader, yaml_mark_t mark)
{
    return (struct position){reader->file, (int)mark.line + 1, (int)mark.column + 1};
}

/* A likely cause of a syntax error that libyaml's message does not name, or "". */
static const char *syntax_hint(const struct reader *reader)
{
    if (strstr(reader->source, ":\u00A0") || strstr(reader->source, "\n\u00A0"))
        return "; the file has no-break spaces where it needs plain ones";
    if (text_starts_with(reader->source, "```"))
        return "; remove the Markdown fence";
    bool has_comment = strstr(reader->source, "// ") || strstr(reader->source, "/* ");
    return reader->is_json && has_comment ? "; JSON has no comments" : "";
}

static bool refuse_syntax(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        out_of_memory();

    /* A bad character is reported by its offset alone. */
    yaml_mark_t mark = parser->problem_mark;
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++) {
        mark.line += reader->source[i] == '\n';
        mark.column = reader->source[i] == '\n' ? 0 : mark.column + 1;
    }
    struct position at = position_of(reader, mark);
    if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t')
        return error_at(reader->error, at, "a tab; YAML is indented with spaces");
    const char *context = parser->context
                              ? arena_format(reader->arena, " %s from line %zu", parser->context,
                                             parser->context_mark.line + 1)
                              : "";
    return error_at(reader->error, at, "invalid %s: %s%s%s", reader->is_json ? "JSON" : "YAML",
                    parser->problem, context, syntax_hint(reader));
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || refuse_syntax(reader);
}

/* Counts something `depth` levels down against the limits. */
static bool count_extent(struct reader *reader, struct extent extent, int depth)
{
    struct position at = position_of(reader, reader->event.start_mark);
    reader->total.nodes += extent.nodes;
    reader->total.text += extent.text;
    reader->total.depth = MAX(reader->total.depth, depth + extent.depth);
    if (reader->total.depth > DEPTH_LIMIT)
        return error_at(reader->error, at, "nested deeper than the limit of %d", DEPTH_LIMIT);
    if (reader->total.nodes > NODE_LIMIT)
        return error_at(reader->error, at, "more than the limit of %d values, aliases included",
                        NODE_LIMIT);
    if (reader->total.text > TEXT_LIMIT)
        return error_at(reader->error, at, "more than the limit of %d MiB, aliases included",
                        TEXT_LIMIT >> 20);
    return true;
}

static bool read_scalar(struct reader *reader, struct value *value)
{
    const __typeof__(reader->event.data.scalar) *scalar = &reader->event.data.scalar;
    value->type = VALUE_STRING;
    value->text = arena_copy(reader->arena, scalar->value, scalar->length);
    if (strlen(value->text) != scalar->length)
        return error_at(reader->error, value->at, "text cannot hold a NUL character");
    if (!count_extent(reader, (struct extent){.text = scalar->length}, 0))
        return false;

    bool plain = scalar->style == YAML_PLAIN_SCALAR_STYLE;
    if (scalar->tag)
        return yaml_apply_tag(value, (const char *)scalar->tag, plain, reader->error);
    if (!plain)
        return true;
    if (!yaml_infer_type(value, reader->error))
        return false;
    if (reader->is_json && (value->type == VALUE_STRING || !*value->text))
        return error_at(reader->error, value->at, "invalid JSON: expected a value, not '%.60s'%s",
                        value->text,
                        *value->text == '/' ? "; JSON has no comments" : syntax_hint(reader));
    return true;
}

static const struct value *read_node(struct reader *reader, int depth);

static bool read_list(struct reader *reader, struct value *list, int depth)
{
    list->type = VALUE_LIST;
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        const struct value *item = read_node(reader, depth + 1);
        if (!item)
            break;
        value_append(reader->arena, list, item);
    }
    return false;
}

static bool read_member(struct reader *reader, struct value *map, int depth)
{
    const struct value *key = read_node(reader, depth + 1);
    if (!key)
        return false;
    if (!value_is_scalar(key))
        return error_at(reader->error, key->at, "a key must be text, not %s",
                        value_describe(reader->arena, key));
    const struct member *earlier = value_member(map, key->text);
    if (earlier)
        return error_at(reader->error, key->at, "'%s' is given twice; '%s' is on line %d",
                        key->text, earlier->key, earlier->at.line);

    const struct value *value = advance(reader) ? read_node(reader, depth + 1) : NULL;
    if (value)
        value_put(reader->arena, map, key->text, value)->at = key->at;
    return value != NULL;
}

static bool read_map(struct reader *reader, struct value *map, int depth)
{
    map->type = VALUE_MAP;
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (!read_member(reader, map, depth))
            break;
    }
    return false;
}

static const struct value *read_alias(struct reader *reader, int depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    for (size_t i = reader->anchors.count; i--;) {
        const struct anchor *anchor = &reader->anchors.items[i];
        if (text_equal(anchor->name, name))
            return count_extent(reader, anchor->extent, depth) ? anchor->value : NULL;
    }
    error_at(reader->error, position_of(reader, reader->event.start_mark),
             "no anchor &%s ends before this alias; text that starts with '*' needs quotes", name);
    return NULL;
}

static const char *anchor_name(struct reader *reader)
{
    const yaml_event_t *event = &reader->event;
    const yaml_char_t *name = event->data.mapping_start.anchor;
    if (event->type == YAML_SCALAR_EVENT)
        name = event->data.scalar.anchor;
    else if (event->type == YAML_SEQUENCE_START_EVENT)
        name = event->data.sequence_start.anchor;
    return name ? arena_string(reader->arena, (const char *)name) : NULL;
}

/* Reads the node that the current event starts. */
static const struct value *read_node(struct reader *reader, int depth)
{
    yaml_event_type_t type = reader->event.type;
    if (type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);

    const char *name = anchor_name(reader);
    struct extent before = reader->total;
    struct value *value = arena_new(reader->arena, struct value);
    value->at = position_of(reader, reader->event.start_mark);
    reader->total.depth = depth;
    if (!count_extent(reader, (struct extent){.nodes = 1}, depth) ||
        (type == YAML_SCALAR_EVENT && !read_scalar(reader, value)) ||
        (type == YAML_SEQUENCE_START_EVENT && !read_list(reader, value, depth)) ||
        (type == YAML_MAPPING_START_EVENT && !read_map(reader, value, depth)))
        return NULL;

    struct extent extent = {reader->total.nodes - before.nodes, reader->total.text - before.text,
                            reader->total.depth - depth};
    if (name)
        array_push(reader->arena, &reader->anchors, {name, value, extent});
    reader->total.depth = MAX(reader->total.depth, before.depth);
    return value;
}

static const struct value *read_stream(struct reader *reader)
{
    struct value *empty = arena_new(reader->arena, struct value);
    empty->at = (struct position){reader->file, 1, 1};
    const struct value *root = empty;
    while (root && advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (root != empty) {
            error_at(reader->error, position_of(reader, reader->event.start_mark),
                     "a second document; a file holds only one");
            break;
        }
        root = advance(reader) ? read_node(reader, 0) : NULL;
    }
    return NULL;
}

const struct value *yaml_parse(struct arena *arena, const char *text, const char *file,
                               struct error *error)
{
    struct reader reader = {arena, file, text, text_ends_with(file, ".json"), .error = error};
    if (!yaml_parser_initialize(&reader.parser))
        out_of_memory();
    yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
    const struct value *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}
