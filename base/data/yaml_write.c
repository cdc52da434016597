#include "base/data/yaml_write.h"

#include <yaml.h>

#include "base/data/json.h"
#include "base/data/yaml.h"
#include "base/text.h"

static yaml_scalar_style_t style_of_string(const char *text)
{
    /* A literal block that ends in blank lines would end the document too. */
    if (text_equal(text, "\n") || text_ends_with(text, "\n\n"))
        return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    if (strchr(text, '\n'))
        return YAML_LITERAL_SCALAR_STYLE;
    SCOPED_ARENA(scratch);
    const struct value *bare = yaml_parse(&scratch, text, "", &(struct error){0});
    return bare && bare->type == VALUE_STRING ? YAML_PLAIN_SCALAR_STYLE
                                              : YAML_DOUBLE_QUOTED_SCALAR_STYLE;
}

static int add_scalar(yaml_document_t *document, const char *text, yaml_scalar_style_t style)
{
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1, style);
}

static bool is_flat(const struct value *list)
{
    array_each (item, &list->items)
        if (!value_is_scalar(*item))
            return false;
    return true;
}

static int add_node(yaml_document_t *document, const struct value *value)
{
    if (value->type == VALUE_STRING)
        return add_scalar(document, value->text, style_of_string(value->text));
    if (value_is_scalar(value)) {
        SCOPED_ARENA(scratch);
        const char *text = value->text && *value->text ? value->text : json_text(&scratch, value);
        return add_scalar(document, text, YAML_PLAIN_SCALAR_STYLE);
    }
    int node = value->type == VALUE_MAP
                   ? yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE)
                   : yaml_document_add_sequence(document, NULL,
                                                is_flat(value) ? YAML_FLOW_SEQUENCE_STYLE
                                                               : YAML_BLOCK_SEQUENCE_STYLE);
    array_each (item, &value->items)
        yaml_document_append_sequence_item(document, node, add_node(document, *item));
    array_each (member, &value->members) {
        int key = add_scalar(document, member->key, style_of_string(member->key));
        yaml_document_append_mapping_pair(document, node, key, add_node(document, member->value));
    }
    return node;
}

static int collect(void *text, unsigned char *bytes, size_t length)
{
    buffer_add(text, bytes, length);
    return true;
}

const char *yaml_text(struct arena *arena, const struct value *value)
{
    SCOPED_BUFFER(text);
    yaml_document_t document;
    yaml_emitter_t emitter;
    if (!yaml_document_initialize(&document, NULL, NULL, NULL, true, true) ||
        !yaml_emitter_initialize(&emitter))
        out_of_memory();
    add_node(&document, value);
    yaml_emitter_set_output(&emitter, collect, &text);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    if (!yaml_emitter_dump(&emitter, &document) || !yaml_emitter_flush(&emitter))
        out_of_memory();
    yaml_emitter_delete(&emitter);
    return buffer_keep(&text, arena);
}
