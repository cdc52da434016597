/* `gtest` and `catch2`: the cases of test programs, many to a process. */
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/suites/native/batch.h"
#include "runners/suites/native/gtest_report.h"

static bool is_built_with(const struct framework *framework, const char *folder, const char *word)
{
    SCOPED_ARENA(scratch);
    struct environment environment = environment_inherited(&scratch);
    const char *path = environment_find_program(&scratch, &environment, folder, word);
    return path && signatures_of_file(path_join(&scratch, folder, path)) & framework->signature;
}

/* With `forced`, the words before the program are its wrapper; a script passes for a program. */
static bool from_command(const struct framework *framework, struct arena *arena,
                         const struct strings *words, bool forced, struct suite *suite)
{
    size_t candidates = forced ? words->count : 1;
    size_t program = 0;
    while (program < candidates && !is_built_with(framework, suite->folder, words->items[program]))
        program++;
    if (program == candidates && !forced)
        return false;
    program = program == candidates ? 0 : program;
    for (size_t i = 0; i < words->count; i++) {
        if (i > program && text_index(words->items[i], framework->queries) >= 0)
            return false;
        struct strings *part = i < program    ? &suite->wrapper
                               : i == program ? &suite->command
                                              : &suite->arguments;
        array_push(arena, part, words->items[i]);
    }
    suite->subjects = suite->command;
    return true;
}

static bool find_programs(const struct framework *framework, struct suite_run *suite_run,
                          struct programs *programs, struct error *error)
{
    struct arena *arena = suite_run->arena;
    const struct suite *suite = suite_run->suite;
    struct strings files = suite->command.count ? suite->command : suite_files(suite_run);
    array_each (file, &files) {
        const char *path =
            suite->command.count
                ? environment_find_program(arena, &suite_run->environment, suite->folder, *file)
                : *file;
        path = path ? path_join(arena, suite->folder, path) : NULL;
        if (!path || !file_is_program(path))
            continue;
        struct program *program = arena_new(arena, struct program);
        *program = (struct program){framework,      *file,         path,
                                    suite->wrapper, suite->folder, &suite_run->environment};
        if (!program_take_arguments(suite_run, &suite->arguments, program, error))
            return false;
        array_push(arena, programs, program);
    }
    return true;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The names that several cases have, sorted. */
static struct strings find_repeated_names(struct arena *arena, const struct programs *programs)
{
    struct strings names = {0};
    struct strings repeated = {0};
    array_each (program, programs)
        array_each (native, &(*program)->cases)
            array_push(arena, &names, native->name);
    if (programs->count < 2 || !names.count)
        return repeated;
    qsort(names.items, names.count, sizeof *names.items, compare_texts);
    for (size_t i = 1; i < names.count; i++)
        if (text_equal(names.items[i - 1], names.items[i]))
            array_push(arena, &repeated, names.items[i]);
    return repeated;
}

static void add_cases(struct suite_run *suite_run, struct program *program,
                      const struct strings *repeated)
{
    SCOPED_ARENA(scratch);
    array_each (native, &program->cases) {
        const char *name = native->name;
        if (repeated->count &&
            bsearch(&name, repeated->items, repeated->count, sizeof name, compare_texts))
            name = arena_format(&scratch, "%s::%s", program->name, name);
        struct job *job = suite_add(suite_run, name, native);
        if (job)
            program_assign(native, job);
        if (job && native->disabled)
            suite_settle(job, (struct attempt){OUTCOME_SKIPPED, .message = "it is disabled"});
    }
}

static bool list(const struct framework *framework, struct suite_run *suite_run,
                 struct error *error)
{
    SCOPED_ARENA(scratch);
    struct programs *programs = suite_run->state = arena_new(suite_run->arena, struct programs);
    if (!find_programs(framework, suite_run, programs, error) ||
        !programs_list(suite_run, programs, error))
        return false;
    struct strings repeated = find_repeated_names(&scratch, programs);
    array_each (each, programs) {
        struct program *program = *each;
        if (program->listing.outcome != OUTCOME_PASSED)
            suite_settle(suite_add_unlisted(suite_run, program->name), program->listing);
        add_cases(suite_run, program, &repeated);
        suite_run->repeat = program->repeat; /* they all have the same arguments */
        suite_run->most_failures = program->most_failures;
    }
    return true;
}

static bool start(struct worker *worker, struct error *error)
{
    worker->state = batch_start(worker, error);
    return worker->state != NULL;
}

static void read_output(struct worker *worker, const char *bytes, size_t length)
{
    batch_read(worker->state, bytes, length);
}

static void judge(struct worker *worker, const struct process_end *end, struct ending *ending)
{
    batch_judge(worker->state, end, ending);
}

static bool has_failure(const struct suite_run *suite, const struct program *program)
{
    array_each (job, &suite->jobs)
        if ((*job)->program == program && test_count_failures((*job)->test))
            return true;
    return false;
}

static void finish(struct suite_run *suite)
{
    const struct programs *programs = suite->state;
    array_each (each, programs) {
        const struct program *program = *each;
        if (outcome_is_failure(program->unexplained.outcome) && !has_failure(suite, program) &&
            !suite_is_over(suite))
            suite_problem(suite, "cases that pass alone failed in one process",
                          &program->unexplained, false);
    }
    gtest_reports_write(suite);
    suite_write_junit(suite, programs->count ? programs->items[0]->junit : NULL);
}

static bool gtest_from_command(struct arena *arena, const struct strings *words, bool forced,
                               struct suite *suite)
{
    return from_command(&gtest_framework, arena, words, forced, suite);
}

static bool gtest_list(struct suite_run *suite_run, struct error *error)
{
    return list(&gtest_framework, suite_run, error);
}

const struct suite_kind gtest_kind = {
    .name = "gtest",
    .from_command = gtest_from_command,
    .feeding = FEED_BATCH,
    .list = gtest_list,
    .start = start,
    .read = read_output,
    .judge = judge,
    .finish = finish,
};

static bool catch2_from_command(struct arena *arena, const struct strings *words, bool forced,
                                struct suite *suite)
{
    return from_command(&catch2_framework, arena, words, forced, suite);
}

static bool catch2_list(struct suite_run *suite_run, struct error *error)
{
    return list(&catch2_framework, suite_run, error);
}

const struct suite_kind catch2_kind = {
    .name = "catch2",
    .from_command = catch2_from_command,
    .feeding = FEED_BATCH,
    .list = catch2_list,
    .start = start,
    .read = read_output,
    .judge = judge,
    .finish = finish,
};
