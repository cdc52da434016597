#include "runners/suites/ctest/listing.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/engine/helper.h"
#include "runners/suites/ctest/omissions.h"

#define TEST_FILE "CTestTestfile.cmake"

enum { LARGEST_FILE = 256 << 20, LARGEST_LAUNCHER = 4096 };

static void record_version(struct suite_run *suite, const char *output)
{
    SCOPED_ARENA(scratch);
    struct strings words = text_split(&scratch, output, " \n");
    if (words.count > 2 && text_equal(words.items[1], "version"))
        suite_version(suite, "ctest", words.items[2]);
}

/* The text after `opening` in a file of the build folder, up to any of `ends`; or NULL. */
static const char *read_setting(struct arena *arena, const char *build, const char *file,
                                const char *opening, const char *ends)
{
    SCOPED_BUFFER(text);
    struct error error;
    if (!file_read(path_join(arena, build, file), LARGEST_FILE, &text, &error))
        return NULL;
    const char *start = strstr(buffer_text(&text), opening);
    start = start ? start + strlen(opening) : "";
    size_t length = strcspn(start, ends);
    return length ? arena_copy(arena, start, length) : NULL;
}

/*
 * The ctest that pip installs is a Python script, which takes longer to find the real one than that
 * takes to list. The build knows where it is.
 */
static const char *find_ctest(struct arena *arena, const struct suite_run *suite,
                              const struct ctest_options *options)
{
    const char *named = options->words.items[0];
    const char *path = environment_find_program(arena, &suite->environment, options->folder, named);
    SCOPED_BUFFER(script);
    struct error error;
    if (!path ||
        !file_read(path_join(arena, options->folder, path), LARGEST_LAUNCHER, &script, &error) ||
        !strstr(buffer_text(&script), "\nfrom cmake import ctest\n"))
        return named;
    const char *real = read_setting(arena, options->build, "CMakeCache.txt",
                                    "\nCMAKE_CTEST_COMMAND:INTERNAL=", "\r\n");
    return real && file_is_program(real) ? real : named;
}

bool ctest_list(struct suite_run *suite, const struct ctest_options *options,
                struct entries *entries, struct error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(answer);
    if (!file_exists(path_join(&scratch, options->build, TEST_FILE)))
        return error_set(error, STATUS_FAILED,
                         "%s has no " TEST_FILE
                         "; name a CMake build folder that has enable_testing()",
                         path_to_display(options->build));
    /* Before the user's, which may end with arguments for the tests. */
    struct strings words = {0};
    array_push(&scratch, &words, find_ctest(&scratch, suite, options));
    array_push(&scratch, &words, "--show-only=json-v1");
    for (size_t i = 1; i < options->words.count; i++)
        array_push(&scratch, &words, options->words.items[i]);
    const char *version_words[] = {words.items[0], "--version", NULL};
    struct helper tests = {"ctest", .command = {words.items, &suite->environment, options->folder},
                           &answer};
    struct helper version = {"ctest",
                             .command = {version_words, &suite->environment, options->folder}};
    helpers_run(suite, &(struct helpers){(struct helper *[]){&tests, &version}, 2});

    record_version(suite, version.output);
    if (!helper_check(&tests, error) ||
        !entries_read(suite->arena, buffer_text(&answer), answer.length, entries, error))
        return false;

    SCOPED_BUFFER(files);
    omissions_read_files(options->build, &files);
    omissions_add_generated_spec(suite->arena, buffer_text(&files), entries);
    if (!omissions_has_unavailable(buffer_text(&files)))
        return true;
    words.items[1] = "-N";
    buffer_truncate(&answer, 0);
    helpers_run_one(suite, &tests);
    omissions_add_unavailable(suite->arena, buffer_text(&answer), entries);
    return helper_check(&tests, error);
}

const char *ctest_configured_resource_spec(struct arena *arena, const char *build)
{
    const char *spec =
        read_setting(arena, build, TEST_FILE, "\nset(CTEST_RESOURCE_SPEC_FILE \"", "\"");
    return spec ? path_join(arena, build, spec) : NULL;
}
