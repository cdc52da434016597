/* Whatever xml_parse accepts can be written and read again, and taken for a GoogleTest report. */
#include <assert.h>

#include "base/data/json.h"
#include "runners/suites/native/gtest_json.h"
#include "runners/suites/native/program.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    SCOPED_ARENA(arena);
    SCOPED_BUFFER(text);
    struct error error;
    const struct xml_element *root = xml_parse(&arena, (const char *)bytes, length, "a", &error);
    if (!root)
        return 0;
    xml_add_document(&text, xml_copy(&arena, root));
    assert(xml_parse(&arena, text.bytes, text.length, "b", &error));
    json_text(&arena, gtest_json(&arena, root));

    struct environment environment = {0};
    struct program gtest = {
        .path = "/a", .folder = "/", .environment = &environment, .output = "xml"};
    struct program catch2 = {0};
    gtest_framework.read_list(&arena, root, &gtest);
    catch2_framework.read_list(&arena, root, &catch2);
    return 0;
}
