#include "runners/ctest/listing.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/native/inquiry.h"

#define TEST_FILE "CTestTestfile.cmake"

enum { LARGEST_FILE = 256 << 20 };
enum { ASK_TESTS, ASK_VERSION, QUESTIONS };

static void record_version(struct run *run, struct capture *output)
{
    SCOPED_ARENA(scratch);
    struct strings words = text_split(&scratch, buffer_text(&output->head), " \n");
    if (words.count > 2 && text_equal(words.items[1], "version"))
        value_put_text(run->arena, run->result->versions, "ctest",
                       arena_string(run->arena, words.items[2]));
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
                         path_for_people(options->build));
    /* Before the user's, which may end with arguments for the tests. */
    struct strings words = {0};
    array_each (word, &options->words) {
        array_push(&scratch, &words, *word);
        if (words.count == 1)
            array_push(&scratch, &words, "--show-only=json-v1");
    }
    const char *version[] = {words.items[0], "--version", NULL};
    struct inquiry inquiries[QUESTIONS] = {
        [ASK_TESTS] = {"ctest", {words.items, &suite->environment, options->folder}, &answer},
        [ASK_VERSION] = {"ctest", {version, &suite->environment, options->folder}},
    };
    inquiries_run(suite, inquiries, QUESTIONS);

    record_version(suite->run, &inquiries[ASK_VERSION].child.output);
    bool read =
        inquiry_check(&inquiries[ASK_TESTS], error) &&
        entries_read(suite->run->arena, buffer_text(&answer), answer.length, entries, error);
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
