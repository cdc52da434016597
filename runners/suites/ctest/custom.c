#include "runners/suites/ctest/custom.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/engine/helper.h"

enum { LARGEST_FILE = 16 << 20 };

static bool read_lines(struct arena *arena, const char *folder, const char *name,
                       struct strings *lines, struct error *error)
{
    SCOPED_BUFFER(text);
    if (!file_read(path_join(arena, folder, name), LARGEST_FILE, &text, error))
        return error_set(error, STATUS_FAILED,
                         "ctest did not report the commands of CTestCustom.cmake");
    *lines = text_split(arena, buffer_text(&text), "\n");
    return true;
}

/* The file is a CMake script, so ctest is asked to evaluate it. */
bool custom_read(struct suite_run *suite, const struct ctest_options *options,
                 struct custom_commands *commands, struct error *error)
{
    static const char script[] = {
#include "runners/suites/ctest/custom.cmake.bytes"
    };
    struct arena *arena = suite->arena;
    if (suite->only_listing || !file_exists(path_join(arena, options->build, "CTestCustom.cmake")))
        return true;
    const char *folder = suite_make_folder(suite, arena, error);
    const char *path = folder ? path_join(arena, folder, "custom.cmake") : NULL;
    if (!path || !file_write(path, script, strlen(script), error))
        return false;
    const char *words[] = {options->words.items[0],
                           "-S",
                           path,
                           "-D",
                           arena_format(arena, "build=%s", options->build),
                           NULL};
    struct helper ctest = {"ctest", .command = {words, &suite->environment, options->folder}};
    helpers_run_one(suite, &ctest);
    return read_lines(arena, folder, "PRE", &commands->before, error) &&
           read_lines(arena, folder, "POST", &commands->after, error);
}

bool custom_run(struct suite_run *suite, const struct ctest_options *options,
                const struct strings *commands)
{
    array_each (command, commands) {
        struct strings words = {0};
        text_shell_words(suite->arena, *command, &words);
        if (!words.count)
            continue;
        struct helper helper = {*command,
                                .command = {words.items, &suite->environment, options->build},
                                .is_part_of_suite = true};
        helpers_run_one(suite, &helper);
        if (helper.attempt.outcome == OUTCOME_PASSED)
            continue;
        if (helper.attempt.outcome != OUTCOME_INTERRUPTED)
            suite_problem(suite,
                          arena_format(suite->arena, "CTestCustom.cmake's `%s` failed", *command),
                          &helper.attempt, false);
        return false;
    }
    return true;
}
