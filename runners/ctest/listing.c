#include "runners/ctest/listing.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/native/inquiry.h"

#define TEST_FILE "CTestTestfile.cmake"

enum { LARGEST_FILE = 256 << 20 };
enum { ASK_TESTS, ASK_VERSION, ASK_VARIABLES, QUESTIONS };

static struct inquiry ask(struct arena *arena, struct suite_run *suite,
                          const struct ctest_options *options, const char *const *more)
{
    /* Before the user's, which may end with arguments for the tests. */
    struct strings words = {0};
    array_each (word, &options->words) {
        array_push(arena, &words, *word);
        for (; *more; more++)
            array_push(arena, &words, *more);
    }
    return (struct inquiry){"ctest", {words.items, &suite->environment, options->folder}};
}

/* The list leaves out a preset's variables. A build folder made for the purpose prints them. */
static bool ask_for_variables(struct arena *arena, struct suite_run *suite,
                              const struct ctest_options *options, struct inquiry *inquiry,
                              const char **answer, struct error *error)
{
    static const char script[] = {
#include "runners/ctest/variables.cmake.bytes"
    };
    const char *folder = run_make_folder(suite->run, arena, error);
    if (!folder || !file_write(path_join(arena, folder, TEST_FILE), script, strlen(script), error))
        return false;
    *inquiry = ask(arena, suite, options, (const char *const[]){"-N", "--test-dir", folder, NULL});
    *answer = path_join(arena, folder, "variables");
    return true;
}

static bool adopt_variables(struct suite_run *suite, const char *path, struct error *error)
{
    struct arena *arena = suite->run->arena;
    SCOPED_BUFFER(text);
    if (!file_exists(path))
        return error_set(error, STATUS_FAILED,
                         "this ctest does not tell a preset's variables; name the build folder "
                         "instead of the preset");
    if (!file_read(path, LARGEST_FILE, &text, error))
        return false;
    suite->environment = (struct environment){0};
    for (size_t at = 0; at < text.length; at += strlen(text.bytes + at) + 1)
        array_push(arena, &suite->environment.entries, arena_string(arena, text.bytes + at));
    return true;
}

static void record_version(struct run *run, struct capture *output)
{
    SCOPED_ARENA(scratch);
    struct strings words = text_split(&scratch, buffer_text(&output->head), " \n");
    if (words.count > 2 && text_equal(words.items[1], "version"))
        value_put_text(run->arena, run->result->versions, "ctest",
                       arena_string(run->arena, words.items[2]));
}

static bool read_answer(struct suite_run *suite, struct inquiry *inquiry, struct entries *entries,
                        struct error *error)
{
    SCOPED_ARENA(scratch);
    const struct attempt *attempt = &inquiry->attempt;
    struct buffer *answer = inquiry->answer;
    if (attempt->outcome == OUTCOME_PASSED &&
        entries_read(suite->run->arena, buffer_text(answer), answer->length, entries, error))
        return true;
    if (attempt->outcome != OUTCOME_PASSED)
        error_set(error, attempt->outcome == OUTCOME_MACHINE ? STATUS_MACHINE : STATUS_FAILED,
                  "listing its tests: %s", attempt->message ? attempt->message : "interrupted");
    const char *said = capture_last_line(&inquiry->child.output, &scratch);
    if (*said)
        error_set(error, error->status, "%s: %s", arena_string(&scratch, error->message), said);
    return false;
}

bool ctest_list(struct suite_run *suite, const struct ctest_options *options,
                struct entries *entries, struct error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(answer);
    if (!options->uses_preset && !file_exists(path_join(&scratch, options->build, TEST_FILE)))
        return error_set(error, STATUS_FAILED,
                         "%s has no " TEST_FILE "; is it a CMake build folder, with enable_testing()?",
                         path_for_people(options->build));
    struct inquiry inquiries[QUESTIONS] = {
        [ASK_TESTS] =
            ask(&scratch, suite, options, (const char *const[]){"--show-only=json-v1", NULL}),
        [ASK_VERSION] = ask(&scratch, suite, options, (const char *const[]){"--version", NULL}),
    };
    inquiries[ASK_TESTS].answer = &answer;
    const char *variables = NULL;
    if (options->uses_preset &&
        !ask_for_variables(&scratch, suite, options, &inquiries[ASK_VARIABLES], &variables, error))
        return false;
    inquiries_run(suite, inquiries, variables ? QUESTIONS : ASK_VARIABLES);

    record_version(suite->run, &inquiries[ASK_VERSION].child.output);
    bool read = read_answer(suite, &inquiries[ASK_TESTS], entries, error) &&
                (!variables || adopt_variables(suite, variables, error));
    for (size_t i = 0; i < QUESTIONS; i++)
        child_release(&inquiries[i].child);
    return read;
}

const char *ctest_configured_resource_spec(struct arena *arena, const char *build)
{
    static const char opening[] = "\nset(CTEST_RESOURCE_SPEC_FILE \"";
    SCOPED_BUFFER(text);
    struct error error;
    if (!file_read(path_join(arena, build, TEST_FILE), LARGEST_FILE, &text, &error))
        return NULL;
    const char *start = strstr(buffer_text(&text), opening);
    start = start ? start + strlen(opening) : "";
    size_t length = strcspn(start, "\"");
    return length ? path_join(arena, build, arena_copy(arena, start, length)) : NULL;
}
