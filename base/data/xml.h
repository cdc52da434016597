/* XML as test frameworks write it: read through expat into a tree, and written with any bytes. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

enum { XML_SIZE_LIMIT = 256 << 20, XML_DEPTH_LIMIT = 100, XML_ELEMENT_LIMIT = 2000000 };

struct xml_attribute {
    const char *name;
    const char *value;
};

struct xml_element {
    const char *name;
    struct position at;
    struct ARRAY_OF(struct xml_attribute) attributes; /* in the order written */
    const char *text;             /* all that stands directly within it, joined; never NULL */
    struct xml_element *children; /* the first, or NULL */
    struct xml_element *next;     /* its next sibling, or NULL */
};

/* Loops with `child` pointing at each element directly within `parent`. */
#define xml_each(child, parent)                                                                    \
    for (struct xml_element *child = (parent)->children; child; child = child->next)

/*
 * Returns the root, with all text in UTF-8; `file` names the document in positions and errors.
 * A document that is malformed, is beyond the limits above, or declares entities is a usage error,
 * so text cannot grow in the reading, and no other file is ever opened.
 */
struct xml_element *xml_parse(struct arena *arena, const char *text, size_t length,
                              const char *file, struct error *error);

/* The attribute's value, or `fallback` if the element has none of that name. */
const char *xml_get(const struct xml_element *element, const char *name, const char *fallback);

/* Sets an attribute; both strings are borrowed. One that is there already keeps its place. */
void xml_set(struct arena *arena, struct xml_element *element, const char *name, const char *value);

/* The first element of that name directly within `parent`, or NULL. */
struct xml_element *xml_child(const struct xml_element *parent, const char *name);

/* A copy of the element and all within it, which shares nothing with it but `at.file`. */
struct xml_element *xml_copy(struct arena *arena, const struct xml_element *element);

/* Adds any bytes as an element's text. What XML cannot hold is replaced: unicode_add_printable. */
void xml_add_text(struct buffer *buffer, const char *bytes, size_t length);

/* Adds ` name="value"` in the same way. A NULL `value` adds nothing. */
void xml_add_attribute(struct buffer *buffer, const char *name, const char *value);

/* Adds a whole, indented document. Of an element that has children, the text is left out. */
void xml_add_document(struct buffer *buffer, const struct xml_element *root);
