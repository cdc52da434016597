#include "base/text.h"

#include "base/clock.h"
#include "base/unicode.h"
#include "tests/unit.h"

UNIT(shell_words_honour_quotes_and_backslashes)
{
    SCOPED_ARENA(arena);
    struct strings words = {0};
    assert_true(text_shell_words(&arena, " -m \"not \\\"slow\\\"\" a\\ b '' 'c\\d'e", &words));
    assert_string_equal(text_join(&arena, &words, "|"), "-m|not \"slow\"|a b||c\\de");
    assert_false(text_shell_words(&arena, "a 'b", &words));
}

UNIT(a_quoted_word_reads_back_as_itself)
{
    static const char *const samples[] = {"", "plain", "a b", "it's", "$(x)", "\\\"\n", "*"};
    SCOPED_ARENA(arena);
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct strings words = {0};
        assert_true(text_shell_words(&arena, text_shell_quote(&arena, samples[i]), &words));
        assert_int_equal(words.count, 1);
        assert_string_equal(words.items[0], samples[i]);
    }
    assert_string_equal(text_shell_quote(&arena, "$(x)"), "'$(x)'");
}

UNIT(only_a_close_word_is_suggested)
{
    static const char *const choices[] = {"cpu", "cuda", "opencl", NULL};
    assert_string_equal(text_nearest("cdua", choices), "cuda");
    assert_null(text_nearest("vulkan", choices));
}

UNIT(a_slug_is_one_harmless_file_name)
{
    SCOPED_ARENA(arena);
    static const char *const names[] = {"../../etc/passwd", "..", "", "a\nb"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *slug = text_slug(&arena, names[i]);
        assert_true(*slug && *slug != '.' && !strpbrk(slug, "/\n"));
    }
}

static int milliseconds(const char *text)
{
    double seconds;
    return duration_parse(text, &seconds) ? (int)(seconds * 1000 + 0.5) : -1;
}

UNIT(durations_are_read_as_people_write_them)
{
    assert_int_equal(milliseconds("90"), 90000);
    assert_int_equal(milliseconds("500ms"), 500);
    assert_int_equal(milliseconds("2 min"), 120000);
    assert_int_equal(milliseconds("1.5h"), 5400000);
    assert_int_equal(milliseconds("1m30s"), 90000);
    static const char *const wrong[] = {"", "0", "-1", "s", "1 parsec", "nan", "inf"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(milliseconds(wrong[i]), -1);
}

UNIT(a_duration_reads_back_as_it_is_shown)
{
    static const int samples[] = {12, 1500, 60000, 200000, 7200000};
    SCOPED_ARENA(arena);
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_int_equal(milliseconds(duration_text(&arena, samples[i] / 1000.0)), samples[i]);
}

UNIT(printable_text_has_no_escapes_controls_or_broken_characters)
{
    static const char bytes[] = "\033[1;31mred\033[m\r\n\033]0;title\a\t\xC0\xAF\xC3\xA9\0";
    SCOPED_BUFFER(text);
    unicode_add_printable(&text, bytes, sizeof bytes - 1);
    assert_string_equal(buffer_text(&text), "red\n\t\uFFFD\uFFFD\u00E9\uFFFD");
}

UNIT(wide_characters_take_two_columns_and_are_never_split)
{
    assert_int_equal(unicode_width("a\u6F22e\u0301"), 4);
    assert_int_equal(unicode_fit("a\u6F22b", 2), 1);
    assert_int_equal(unicode_fit("a\u6F22b", 3), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shell_words_honour_quotes_and_backslashes),
        cmocka_unit_test(a_quoted_word_reads_back_as_itself),
        cmocka_unit_test(only_a_close_word_is_suggested),
        cmocka_unit_test(a_slug_is_one_harmless_file_name),
        cmocka_unit_test(durations_are_read_as_people_write_them),
        cmocka_unit_test(a_duration_reads_back_as_it_is_shown),
        cmocka_unit_test(printable_text_has_no_escapes_controls_or_broken_characters),
        cmocka_unit_test(wide_characters_take_two_columns_and_are_never_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
