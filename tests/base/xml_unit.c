#include "tests/unit.h"

#include "base/data/xml.h"

static struct xml_element *parse(struct arena *arena, const char *text, struct error *error)
{
    return xml_parse(arena, text, strlen(text), "a.xml", error);
}

static void assert_refused(const char *text, const char *message)
{
    SCOPED_ARENA(arena);
    struct error error;
    assert_null(parse(&arena, text, &error));
    assert_int_equal(error.status, STATUS_USAGE);
    assert_contains(error.message, message);
}

UNIT(a_tree_keeps_order_attributes_text_and_positions)
{
    SCOPED_ARENA(arena);
    struct error error;
    const struct xml_element *root =
        parse(&arena, "<a x='1 &lt; 2'>one<b/>\n  <c>in<![CDATA[<ner>]]></c>two</a>", &error);
    assert_string_equal(xml_get(root, "x", NULL), "1 < 2");
    assert_string_equal(xml_get(root, "y", "none"), "none");
    assert_string_equal(root->text, "one\n  two");
    assert_string_equal(root->children->name, "b");
    assert_string_equal(root->children->text, "");
    const struct xml_element *last = xml_child(root, "c");
    assert_ptr_equal(last, root->children->next);
    assert_string_equal(last->text, "in<ner>");
    assert_int_equal(last->at.line, 2);
    assert_int_equal(last->at.column, 3);
    assert_null(xml_child(root, "d"));
}

UNIT(other_encodings_become_utf8)
{
    SCOPED_ARENA(arena);
    struct error error;
    const char *latin = "<?xml version='1.0' encoding='ISO-8859-1'?><a>\xe9</a>";
    assert_string_equal(parse(&arena, latin, &error)->text, "é");
    static const char wide[] = "\xff\xfe<\0a\0/\0>\0";
    assert_string_equal(xml_parse(&arena, wide, sizeof wide - 1, "a.xml", &error)->name, "a");
}

UNIT(a_malformed_document_is_refused_with_its_place)
{
    assert_refused("<a>\n<b></a>", "a.xml:2:6: invalid XML: mismatched tag");
    assert_refused("", "a.xml:1:1: invalid XML");
    assert_refused("<a/><b/>", "junk after document element");
}

UNIT(declarations_are_refused_and_a_plain_doctype_is_not)
{
    assert_refused("<!DOCTYPE a [<!ENTITY e 'text'>]><a>&e;</a>", "such as entities");
    assert_refused("<!DOCTYPE a [<!ATTLIST a x CDATA 'text'>]><a/>", "such as entities");
    SCOPED_ARENA(arena);
    struct error error;
    assert_non_null(parse(&arena, "<!DOCTYPE a SYSTEM 'absent.dtd'><a/>", &error));
}

UNIT(depth_and_size_are_limited)
{
    SCOPED_BUFFER(text);
    for (int i = 0; i < XML_DEPTH_LIMIT; i++)
        buffer_add_text(&text, "<a>");
    assert_refused(text.bytes, "no element found");
    buffer_add_text(&text, "<a/>");
    assert_refused(text.bytes, "nested too deeply");

    SCOPED_ARENA(arena);
    struct error error;
    assert_null(xml_parse(&arena, "", (size_t)XML_SIZE_LIMIT + 1, "a.xml", &error));
    assert_contains(error.message, "larger than 256 MiB");
}

UNIT(any_bytes_are_written_so_that_they_can_be_read)
{
    SCOPED_ARENA(arena);
    struct error error;
    struct xml_element *root = parse(&arena, "<a x='1' y='2'><b/></a>", &error);
    xml_set(&arena, root, "x", "\"<\n&");
    xml_set(&arena, root, "z", "3");
    root->children->text = "]]>\a\xff";
    SCOPED_BUFFER(text);
    xml_add_document(&text, root);
    assert_contains(text.bytes, "<a x=\"&#34;&lt;&#10;&amp;\" y=\"2\" z=\"3\">\n  <b>]]&gt;");

    root = parse(&arena, text.bytes, &error);
    assert_string_equal(xml_get(root, "x", NULL), "\"<\n&");
    assert_string_equal(root->children->text, "]]>\uFFFD\uFFFD");
}

int main(void)
{
    const struct CMUnitTest units[] = {
        cmocka_unit_test(a_tree_keeps_order_attributes_text_and_positions),
        cmocka_unit_test(other_encodings_become_utf8),
        cmocka_unit_test(a_malformed_document_is_refused_with_its_place),
        cmocka_unit_test(declarations_are_refused_and_a_plain_doctype_is_not),
        cmocka_unit_test(depth_and_size_are_limited),
        cmocka_unit_test(any_bytes_are_written_so_that_they_can_be_read),
    };
    return cmocka_run_group_tests(units, NULL, NULL);
}
