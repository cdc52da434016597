#include "tests/unit.h"

#include "base/data/json.h"
#include "matrix/expr/template.h"
#include "matrix/expr/unknown.h"

struct example {
    const char *expression, *expected;
};

#define CHECK(...)                                                                                 \
    do {                                                                                           \
        static const struct example examples[] = {__VA_ARGS__};                                    \
        for (size_t i = 0; i < COUNT_OF(examples); i++)                                            \
            check(&examples[i]);                                                                   \
    } while (0)

/* JSON; or "error: MESSAGE"; or "unknown", "truthy" or "falsy" with what it waits for. */
static const char *outcome(struct arena *arena, const char *expression)
{
    struct error error;
    struct value *contexts =
        value_copy(arena, json_parse_leniently(arena,
                                               "{matrix: {gpu: 'H100', n: 4, 'py-v': '3.12', "
                                               "list: [{id: 'a'}, {id: 'b'}, {}]}}",
                                               (struct position){0}, &error));
    value_put(arena, contexts, "vars", unknown_open_map(arena, "vars"));
    const struct value *text = value_string(arena, arena_format(arena, "${{ %s }}", expression));
    const struct value *value = template_evaluate(arena, text, &(struct scope){contexts}, &error);
    if (!value)
        return arena_format(arena, "error: %s", error.message);
    if (value->type != VALUE_UNKNOWN)
        return json_text(arena, value);
    static const char *const truths[] = {"falsy", "truthy", "unknown"};
    SCOPED_BUFFER(words);
    buffer_add_text(&words, truths[unknown_truth(value)]);
    array_each (path, &value->unknown->awaited)
        buffer_join(&words, " ", *path);
    return buffer_keep(&words, arena);
}

static void check(const struct example *example)
{
    SCOPED_ARENA(arena);
    const char *got = outcome(&arena, example->expression);
    bool is_error = strncmp(example->expected, "error: ", strlen("error: ")) == 0;
    if (is_error ? !strstr(got, example->expected) : strcmp(got, example->expected) != 0)
        fail_msg("%.200s gives %s, not %s", example->expression, got, example->expected);
}

UNIT(equality_ignores_case_and_compares_mixed_types_as_numbers)
{
    CHECK({"matrix.gpu == 'h100'", "true"}, {"'É' == 'é'", "true"}, {"matrix.n == ' 4 '", "true"},
          {"'0x10' == 16", "true"}, {"null == ''", "true"}, {"true == '1'", "true"},
          {"true == 'true'", "false"}, {"'x' != 0", "true"}, {"NaN == NaN", "false"},
          {"matrix.list == matrix.list", "true"}, {"fromJSON('[]') == fromJSON('[]')", "false"},
          {"'a' < 'B'", "true"}, {"'10' < '9'", "true"}, {"'10' < 9", "false"},
          {"+Infinity == '+Infinity'", "true"}, {"-.5 < +1e+0", "true"},
          {"-0x1", "error: unexpected '-0x1'"});
}

UNIT(logic_gives_the_operand_that_decided)
{
    CHECK({"matrix.absent || 'default'", "\"default\""}, {"matrix.n && matrix.gpu", "\"H100\""},
          {"'' && fromJSON('bad')", "\"\""}, {"!'false'", "false"}, {"1 || 0 && 0", "1"},
          {"!1 == false", "true"}, {"1 < 2 == true", "true"});
}

UNIT(indexes_and_filters_reach_into_values)
{
    CHECK({"MATRIX.GPU", "\"H100\""}, {"matrix.py-v", "\"3.12\""}, {"matrix['py-v']", "\"3.12\""},
          {"matrix.list[1].id", "\"b\""}, {"matrix.list[9].id.deeper", "null"},
          {"matrix.list[-1]", "null"}, {"matrix.list.*.id", "[\"a\",\"b\"]"},
          {"matrix.gpu.*", "[]"});
}

UNIT(numbers_become_text_as_in_dotnet)
{
    CHECK({"format('{0}', 3.10)", "\"3.1\""}, {"format('{0}', 1e15)", "\"1E+15\""},
          {"format('{0}', 0.00001)", "\"1E-05\""}, {"format('{0}', -0)", "\"0\""},
          {"format('{0}', 0.1234567890123456789)", "\"0.123456789012346\""});
}

UNIT(functions_follow_githubs_rules)
{
    CHECK({"contains(matrix.list.*.id, 'B')", "true"}, {"contains(1234, 23)", "true"},
          {"contains(fromJSON('[\"h100\"]'), 'h1')", "false"},
          {"STARTSWITH(matrix.gpu, 'h1') && endsWith(matrix.gpu, 0)", "true"},
          {"format('{{{0}}}{1}', 'it''s', matrix.list)", "\"{it's}Array\""},
          {"format('{0}', 'a', fromJSON('bad'))", "\"a\""},
          {"join(matrix.list.*.id, '+')", "\"a+b\""},
          {"toJSON(matrix.list[0])", "\"{\\n  \\\"id\\\": \\\"a\\\"\\n}\""},
          {"case(false, 1, matrix.n == 4, 2, fromJSON('bad'))", "2"}, {"'}}'", "\"}}\""});
}

UNIT(mistakes_say_what_is_wrong)
{
    CHECK({"matrx.gpu", "error: unknown context 'matrx'; did you mean 'matrix'?"},
          {"contain(1, 2)", "error: unknown function 'contain'; did you mean 'contains'?"},
          {"contains(1)", "error: contains takes at least 2 arguments, not 1"},
          {"matrix.n = 4", "error: unexpected '='"},
          {"1 ==", "error: the expression ends too soon"},
          {"format('{1}', 0)", "error: format: no argument for {1}"},
          {"case(1, 2, 3)", "error: case: a predicate must be a boolean"},
          {"fromJSON('')", "error: invalid JSON"});
}

UNIT(what_is_not_known_is_never_taken_for_empty)
{
    CHECK({"vars.GPU", "unknown vars.GPU"}, {"vars.GPU == ''", "unknown vars.GPU"},
          {"!vars.A", "unknown vars.A"},
          {"format('{0}{1}', vars.A, vars.B)", "unknown vars.A vars.B"},
          {"fromJSON(vars.A).include[0]", "unknown vars.A"}, {"toJSON(vars)", "unknown vars"},
          {"matrix[vars.A]", "unknown vars.A"}, {"contains(vars.*, 1)", "unknown vars"},
          {"hashFiles('a') == ''", "unknown hashFiles()"});
}

UNIT(what_is_known_decides_where_it_can)
{
    CHECK({"false && vars.A", "false"}, {"vars.A && false", "falsy vars.A"},
          {"vars.A || 'default'", "truthy vars.A"}, {"!(vars.A && false)", "true"},
          {"case(true, 1, vars.A)", "1"}, {"format('{0}', 1, vars.A)", "\"1\""});
}

static const char *repeat(struct arena *arena, const char *before, int count, const char *core,
                          const char *after)
{
    SCOPED_BUFFER(text);
    for (int i = 0; i <= 2 * count; i++)
        buffer_add_text(&text, i < count ? before : i == count ? core : after);
    return buffer_keep(&text, arena);
}

UNIT(limits_are_githubs)
{
    SCOPED_ARENA(arena);
    check(&(struct example){repeat(&arena, "!", EXPR_DEPTH_LIMIT - 1, "0", ""), "true"});
    check(&(struct example){repeat(&arena, "!", EXPR_DEPTH_LIMIT, "0", ""),
                            "error: the expression is deeper"});
    check(
        &(struct example){repeat(&arena, "(", 10000, "0", ")"), "error: the expression is deeper"});
    check(&(struct example){repeat(&arena, "0||", 5000, "7", ""), "7"});
    check(
        &(struct example){repeat(&arena, "0||", 7000, "7", ""), "error: the expression is longer"});
    check(&(struct example){repeat(&arena, "format('{0}{0}{0}{0}', ", 20, "'x'", ")"),
                            "error: the expression makes more than the limit"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equality_ignores_case_and_compares_mixed_types_as_numbers),
        cmocka_unit_test(logic_gives_the_operand_that_decided),
        cmocka_unit_test(indexes_and_filters_reach_into_values),
        cmocka_unit_test(numbers_become_text_as_in_dotnet),
        cmocka_unit_test(functions_follow_githubs_rules),
        cmocka_unit_test(mistakes_say_what_is_wrong),
        cmocka_unit_test(what_is_not_known_is_never_taken_for_empty),
        cmocka_unit_test(what_is_known_decides_where_it_can),
        cmocka_unit_test(limits_are_githubs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
