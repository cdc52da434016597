#include "runners/suites/ctest/early_exit.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "runners/suites/ctest/discovered.h"

/*
 * This file in the worker's folder shows an early exit. GoogleTest creates it, and removes it at
 * its end. Catch2 creates it, and leaves it empty until a case has ended.
 */
#define MARK_FILE ".unfinished"
#define GTEST_VARIABLE "TEST_PREMATURE_EXIT_FILE"

static bool has_option(const struct entry *entry, const char *prefix)
{
    array_each (word, &entry->command)
        if (text_starts_with(*word, prefix))
            return true;
    return false;
}

static bool is_catch2(const struct entry *entry)
{
    return signatures_of_file(discovered_program(entry)) & SIGNATURE_CATCH2;
}

/* A first --reporter would replace Catch2's default one, so that is left to lacks_totals. */
void early_exit_prepare(struct worker *worker, const struct entry *entry, struct strings *command)
{
    struct arena *arena = &worker->arena;
    const char *mark = path_join(arena, worker->folder, MARK_FILE);
    if (has_option(entry, "--gtest_filter=")) {
        if (!environment_get(&worker->environment, GTEST_VARIABLE))
            environment_set(arena, &worker->environment, GTEST_VARIABLE, mark);
    } else if (has_option(entry, "--reporter") && !has_option(entry, "--list-") &&
               !has_option(entry, "--allow-running-no-tests") && is_catch2(entry)) {
        array_push(arena, command, arena_format(arena, "--reporter=automake::out=%s", mark));
    }
}

static bool has_text(const struct capture_ends *ends, const char *text)
{
    return memmem(ends->head, ends->head_length, text, strlen(text)) ||
           memmem(ends->tail, ends->tail_length, text, strlen(text));
}

/* Whether Catch2's default reporter has printed its first line, and not its last. */
static bool lacks_totals(struct capture *output)
{
    struct capture_ends ends = capture_ends(output, CAPTURE_END_SIZE);
    return has_text(&ends, "Randomness seeded to: ") && !has_text(&ends, "All tests passed") &&
           !has_text(&ends, "test cases: ") && !has_text(&ends, "No tests ran");
}

void early_exit_check(struct worker *worker, const struct entry *entry, struct attempt *attempt)
{
    struct stat mark;
    bool is_gtest = has_option(entry, "--gtest_filter=");
    bool is_marked = stat(path_join(&worker->arena, worker->folder, MARK_FILE), &mark) == 0 &&
                     (is_gtest || !mark.st_size);
    const char *last = is_gtest ? capture_last_line(worker->output, &worker->arena) : "";
    if (is_marked || (lacks_totals(worker->output) && is_catch2(entry)))
        *attempt = (struct attempt){OUTCOME_FAILED,
                                    .message = "the process ended early, with exit status 0"};
    else if (strstr(last, "[  PASSED  ] 0 tests.") || strstr(last, "did not match any test"))
        *attempt = (struct attempt){OUTCOME_SKIPPED, .message = "the program has no such case"};
}
