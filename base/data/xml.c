#include "base/data/xml.h"

#include <expat.h>

#include "base/text.h"
#include "base/unicode.h"

struct open_element {
    struct xml_element *element;
    struct xml_element **end; /* where its next child goes */
    size_t text_start;
};

struct reader {
    XML_Parser parser;
    struct arena *arena;
    const char *file;
    struct error *error;
    bool refused;

    struct open_element open[XML_DEPTH_LIMIT + 1]; /* the first stands for the document */
    size_t depth;
    size_t elements;
    struct buffer text; /* of all the open elements, the outermost first */
};

/*
 * Newer releases of expat prefer 64-bit forms of these two, which older ones lack. No document
 * within XML_SIZE_LIMIT needs them.
 */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static struct position here(const struct reader *reader)
{
    return (struct position){reader->file, (int)XML_GetCurrentLineNumber(reader->parser),
                             (int)XML_GetCurrentColumnNumber(reader->parser) + 1};
}
#pragma GCC diagnostic pop

static void refuse(struct reader *reader, const char *reason)
{
    if (!reader->refused)
        error_at(reader->error, here(reader), "%s", reason);
    reader->refused = true;
    XML_StopParser(reader->parser, XML_FALSE);
}

static void copy_attributes(struct arena *arena, struct xml_element *element, const char **pairs)
{
    size_t count = 0;
    while (pairs[2 * count])
        count++;
    struct xml_attribute *items = arena_new_array(arena, struct xml_attribute, count + 1);
    for (size_t i = 0; i < count; i++)
        items[i] = (struct xml_attribute){arena_string(arena, pairs[2 * i]),
                                          arena_string(arena, pairs[2 * i + 1])};
    element->attributes.items = items;
    element->attributes.count = count;
    element->attributes.capacity = count + 1;
}

static void start_element(void *owner, const char *name, const char **attributes)
{
    struct reader *reader = owner;
    if (reader->depth == XML_DEPTH_LIMIT)
        refuse(reader, "elements are nested too deeply");
    if (++reader->elements > XML_ELEMENT_LIMIT)
        refuse(reader, "there are too many elements");
    if (reader->refused)
        return;

    struct xml_element *element = arena_new(reader->arena, struct xml_element);
    *element = (struct xml_element){arena_string(reader->arena, name), here(reader)};
    copy_attributes(reader->arena, element, attributes);
    struct open_element *parent = &reader->open[reader->depth++];
    *parent->end = element;
    parent->end = &element->next;
    parent[1] = (struct open_element){element, &element->children, reader->text.length};
}

static void end_element(void *owner, const char *name)
{
    (void)name;
    struct reader *reader = owner;
    if (reader->refused)
        return;
    struct open_element *open = &reader->open[reader->depth--];
    size_t length = reader->text.length - open->text_start;
    open->element->text =
        length ? arena_copy(reader->arena, reader->text.bytes + open->text_start, length) : "";
    buffer_truncate(&reader->text, open->text_start);
}

static void add_characters(void *owner, const char *bytes, int length)
{
    struct reader *reader = owner;
    buffer_add(&reader->text, bytes, (size_t)length);
}

/* Entities and default attributes, by which a document can grow, are declared in a DOCTYPE. */
static void start_doctype(void *owner, const char *name, const char *system_id,
                          const char *public_id, int has_declarations)
{
    (void)name;
    (void)system_id;
    (void)public_id;
    if (has_declarations)
        refuse(owner, "a DOCTYPE with declarations, such as entities, is not allowed");
}

struct xml_element *xml_parse(struct arena *arena, const char *text, size_t length,
                              const char *file, struct error *error)
{
    if (length > XML_SIZE_LIMIT) {
        error_at(error, (struct position){file}, "larger than %d MiB", XML_SIZE_LIMIT >> 20);
        return NULL;
    }
    struct xml_element *root = NULL;
    struct reader reader = {XML_ParserCreate(NULL), arena, file, error, .open[0].end = &root};
    if (!reader.parser)
        out_of_memory();
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, start_element, end_element);
    XML_SetCharacterDataHandler(reader.parser, add_characters);
    XML_SetStartDoctypeDeclHandler(reader.parser, start_doctype);

    bool parsed = XML_Parse(reader.parser, text, (int)length, XML_TRUE) == XML_STATUS_OK;
    if (!parsed && !reader.refused)
        error_at(error, here(&reader), "invalid XML: %s",
                 XML_ErrorString(XML_GetErrorCode(reader.parser)));
    XML_ParserFree(reader.parser);
    buffer_release(&reader.text);
    return parsed ? root : NULL;
}

static struct xml_attribute *find_attribute(const struct xml_element *element, const char *name)
{
    array_each (attribute, &element->attributes)
        if (text_equal(attribute->name, name))
            return attribute;
    return NULL;
}

const char *xml_get(const struct xml_element *element, const char *name, const char *fallback)
{
    const struct xml_attribute *attribute = find_attribute(element, name);
    return attribute ? attribute->value : fallback;
}

void xml_set(struct arena *arena, struct xml_element *element, const char *name, const char *value)
{
    struct xml_attribute *attribute = find_attribute(element, name);
    if (attribute)
        attribute->value = value;
    else
        array_push(arena, &element->attributes, (struct xml_attribute){name, value});
}

struct xml_element *xml_child(const struct xml_element *parent, const char *name)
{
    xml_each (child, parent)
        if (text_equal(child->name, name))
            return child;
    return NULL;
}

struct xml_element *xml_copy(struct arena *arena, const struct xml_element *element)
{
    struct xml_element *copy = arena_new(arena, struct xml_element);
    *copy = (struct xml_element){arena_string(arena, element->name), element->at,
                                 .text = arena_string(arena, element->text)};
    array_each (attribute, &element->attributes)
        array_push(arena, &copy->attributes,
                   {arena_string(arena, attribute->name), arena_string(arena, attribute->value)});
    struct xml_element **end = &copy->children;
    xml_each (child, element) {
        *end = xml_copy(arena, child);
        end = &(*end)->next;
    }
    return copy;
}

static void add_escaped(struct buffer *buffer, const char *bytes, size_t length, bool in_attribute)
{
    SCOPED_BUFFER(text);
    unicode_add_printable(&text, bytes, length);
    for (const char *c = buffer_text(&text); *c; c++) {
        if (*c == '&')
            buffer_add_text(buffer, "&amp;");
        else if (*c == '<')
            buffer_add_text(buffer, "&lt;");
        else if (*c == '>')
            buffer_add_text(buffer, "&gt;");
        else if (in_attribute && strchr("\"\n\t", *c))
            buffer_format(buffer, "&#%d;", *c);
        else
            buffer_add_byte(buffer, *c);
    }
}

void xml_add_text(struct buffer *buffer, const char *bytes, size_t length)
{
    add_escaped(buffer, bytes, length, false);
}

void xml_add_attribute(struct buffer *buffer, const char *name, const char *value)
{
    if (!value)
        return;
    buffer_format(buffer, " %s=\"", name);
    add_escaped(buffer, value, strlen(value), true);
    buffer_add_byte(buffer, '"');
}

static void add_element(struct buffer *buffer, const struct xml_element *element, int indent)
{
    buffer_format(buffer, "%*s<%s", indent, "", element->name);
    array_each (attribute, &element->attributes)
        xml_add_attribute(buffer, attribute->name, attribute->value);
    if (element->children) {
        buffer_add_text(buffer, ">\n");
        xml_each (child, element)
            add_element(buffer, child, indent + 2);
        buffer_format(buffer, "%*s</%s>\n", indent, "", element->name);
    } else if (*element->text) {
        buffer_add_byte(buffer, '>');
        xml_add_text(buffer, element->text, strlen(element->text));
        buffer_format(buffer, "</%s>\n", element->name);
    } else {
        buffer_add_text(buffer, "/>\n");
    }
}

void xml_add_document(struct buffer *buffer, const struct xml_element *root)
{
    buffer_add_text(buffer, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    add_element(buffer, root, 0);
}
