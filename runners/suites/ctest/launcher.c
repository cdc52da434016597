#include "runners/suites/ctest/launcher.h"

#include "base/text.h"

/* The value of "-D NAME=VALUE", or "". `name` includes the "=". */
static const char *definition(const struct strings *command, const char *name)
{
    array_each (word, command)
        if (text_starts_with(*word, name))
            return *word + strlen(name);
    return "";
}

static void add_list(struct arena *arena, const char *list, struct strings *words)
{
    struct strings items = text_split(arena, list, ";");
    array_append(arena, words, &items);
}

struct strings launcher_unwrap(struct arena *arena, struct strings command)
{
    const char *program = definition(&command, "TEST_EXECUTABLE=");
    if (!*program ||
        !text_ends_with(command.items[command.count - 1], "/GoogleTest/LaunchTest.cmake"))
        return command;
    const char *report = definition(&command, "TEST_XML_OUTPUT=");
    struct strings words = {0};
    add_list(arena, definition(&command, "TEST_EXECUTOR="), &words);
    array_push(arena, &words, program);
    array_push(arena, &words,
               arena_format(arena, "--gtest_filter=%s", definition(&command, "TEST_FILTER=")));
    array_push(arena, &words, "--gtest_also_run_disabled_tests");
    if (*report)
        array_push(arena, &words, arena_format(arena, "--gtest_output=xml:%s", report));
    add_list(arena, definition(&command, "TEST_EXTRA_ARGS="), &words);
    return words;
}
