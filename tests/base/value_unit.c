#include "tests/unit.h"

#include <math.h>

#include "base/data/json.h"
#include "base/glob.h"
#include "base/text.h"

static const struct value *parse(struct arena *arena, const char *text)
{
    struct error error;
    const struct value *value = json_parse_leniently(arena, text, (struct position){0}, &error);
    if (!value)
        fail_msg("%s", error.message);
    return value;
}

UNIT(keys_ignore_case_and_keep_their_first_place_and_spelling)
{
    SCOPED_ARENA(arena);
    struct value *map = value_map(&arena);
    value_put_number(&arena, map, "Gpü", 1);
    value_put_number(&arena, map, "os", 2);
    value_put_number(&arena, map, "GPÜ", 3);
    assert_string_equal(json_text(&arena, map), "{\"Gpü\":3,\"os\":2}");
}

UNIT(exact_keys_are_case_sensitive)
{
    SCOPED_ARENA(arena);
    struct value *map = value_map(&arena);
    map->exact_keys = true;
    value_put_text(&arena, map, "PATH", "a");
    assert_null(value_get(map, "path"));
    assert_string_equal(value_get_text(map, "PATH", NULL), "a");
}

UNIT(a_copy_changes_without_its_original)
{
    SCOPED_ARENA(arena);
    const struct value *original = parse(&arena, "{\"a\": 1}");
    struct value *copy = value_copy(&arena, original);
    value_put_number(&arena, copy, "a", 2);
    value_put_number(&arena, copy, "b", 3);
    assert_string_equal(json_text(&arena, original), "{\"a\":1}");
    assert_string_equal(json_text(&arena, copy), "{\"a\":2,\"b\":3}");
}

UNIT(readers_fall_back_on_what_is_missing_or_of_another_type)
{
    SCOPED_ARENA(arena);
    const struct value *map = parse(&arena, "{\"n\": 1, \"s\": \"x\", \"l\": [\"a\", 2, \"b\"]}");
    assert_string_equal(value_get_text(map, "n", "none"), "none");
    assert_true(value_get_number(map, "s", 7) == 7);
    assert_null(value_get(value_get(map, "absent"), "deeper"));
    struct strings strings = value_get_strings(&arena, map, "l");
    assert_string_equal(text_join(&arena, &strings, ","), "a,b");
}

UNIT(any_tree_is_written_as_valid_json)
{
    SCOPED_ARENA(arena);
    struct value *list = value_list(&arena);
    value_append(&arena, list, value_number(&arena, NAN));
    value_append(&arena, list, value_number(&arena, 0.1));
    value_append(&arena, list, value_string(&arena, "a\xff\n"));
    assert_string_equal(json_text(&arena, list), "[\"NaN\",0.1,\"a\xef\xbf\xbd\\n\"]");
}

UNIT(lenient_json_takes_single_quotes_bare_keys_and_a_last_comma)
{
    SCOPED_ARENA(arena);
    assert_string_equal(json_text(&arena, parse(&arena, "{gpu: ['a\"', 'b,]',],}")),
                        "{\"gpu\":[\"a\\\"\",\"b,]\"]}");
}

UNIT(json_that_is_too_deep_is_refused)
{
    char text[2 * (JSON_DEPTH_LIMIT + 2)];
    memset(text, '[', sizeof text / 2);
    memset(text + sizeof text / 2, ']', sizeof text / 2);
    SCOPED_ARENA(arena);
    struct error error;
    assert_null(json_parse(&arena, text, sizeof text, (struct position){0}, &error));
    assert_contains(error.message, "deeper than the limit");
}

UNIT(in_a_name_only_star_and_question_mark_are_special)
{
    assert_true(glob_match("py::*[f16]", "py::test_add[f16]"));
    assert_false(glob_match("py::*[f16]", "py::test_addf"));
    assert_true(glob_match("caf?", "café"));
    assert_true(glob_match("*a*b", "aXbaXb"));
    assert_false(glob_match("a?", "a"));
}

UNIT(in_a_path_one_star_stays_within_a_part_and_two_cross_them)
{
    assert_true(glob_match_path("src/*.cu", "src/add.cu"));
    assert_false(glob_match_path("src/*.cu", "src/deep/add.cu"));
    assert_true(glob_match_path("src/**/*.cu", "src/add.cu"));
    assert_true(glob_match_path("src/**/*.cu", "src/deep/er/add.cu"));
    assert_true(glob_match_path("**.md", "docs/a.md"));
    assert_false(glob_match_path("**/add.cu", "src/madd.cu"));
    assert_true(glob_match_path("caf?/x", "café/x"));
}

UNIT(a_folder_stands_for_what_it_holds)
{
    assert_true(glob_match_path("./src/", "src/deep/add.cu"));
    assert_false(glob_match_path("src", "src2/add.cu"));
}

UNIT(no_wildcard_reaches_above_the_folder)
{
    assert_false(glob_match_path("**", "../Makefile"));
    assert_true(glob_match_path("../lib/**", "../lib/a.c"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_ignore_case_and_keep_their_first_place_and_spelling),
        cmocka_unit_test(exact_keys_are_case_sensitive),
        cmocka_unit_test(a_copy_changes_without_its_original),
        cmocka_unit_test(readers_fall_back_on_what_is_missing_or_of_another_type),
        cmocka_unit_test(any_tree_is_written_as_valid_json),
        cmocka_unit_test(lenient_json_takes_single_quotes_bare_keys_and_a_last_comma),
        cmocka_unit_test(json_that_is_too_deep_is_refused),
        cmocka_unit_test(in_a_name_only_star_and_question_mark_are_special),
        cmocka_unit_test(in_a_path_one_star_stays_within_a_part_and_two_cross_them),
        cmocka_unit_test(a_folder_stands_for_what_it_holds),
        cmocka_unit_test(no_wildcard_reaches_above_the_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
