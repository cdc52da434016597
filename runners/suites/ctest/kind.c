/* `ctest`: a CMake build's tests, which ctest lists and gridci runs. */
#include <ctype.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "runners/suites/ctest/custom.h"
#include "runners/suites/ctest/discovered.h"
#include "runners/suites/ctest/early_exit.h"
#include "runners/suites/ctest/listing.h"
#include "runners/suites/ctest/resources.h"
#include "runners/suites/ctest/verdict.h"
#include "runners/suites/native/batch.h"
#include "runners/suites/native/gtest_report.h"

enum { NO_TIMEOUT = 7 * 24 * 60 * 60 }; /* for TIMEOUT 0 */

struct build {
    struct ctest_options options;
    struct resources resources;
    struct custom_commands custom;
    const char *common_folder; /* the TMPDIR of all, as they may leave files for one another */
};

/* A worker's state. It has either `batch` or `watch`. */
struct ctest_worker {
    struct batch *batch;
    struct verdict_watch *watch;
};

static bool from_command(struct arena *arena, const struct strings *words, bool forced,
                         struct suite *suite)
{
    const char *program = words->items[0];
    struct strings arguments = {words->items + 1, words->count - 1};
    if ((!forced && !text_equal(program, "ctest") && !text_ends_with(program, "/ctest")) ||
        ctest_options_do_other_work(&arguments))
        return false;
    array_push(arena, &suite->command, program);
    array_push(arena, &suite->subjects, ".");
    array_append(arena, &suite->subjects, &arguments);
    return true;
}

static void mark_fixtures(const struct entry *entry)
{
    const struct entries *both[] = {&entry->setups, &entry->cleanups};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        array_each (fixture, both[i]) {
            if ((*fixture)->needed)
                continue;
            (*fixture)->needed = true;
            mark_fixtures(*fixture);
        }
    }
}

/*
 * ctest's list has no command for a program that an earlier test is yet to build, and garbles a
 * path that is not UTF-8. Such a test is left to ctest itself, which then applies its properties
 * too.
 */
static void leave_to_ctest(struct arena *arena, const struct ctest_options *options,
                           struct entry *entry)
{
    static const char *const applied[] = {
        "WILL_FAIL",   "PASS_REGULAR_EXPRESSION",  "FAIL_REGULAR_EXPRESSION", "SKIP_RETURN_CODE",
        "ENVIRONMENT", "ENVIRONMENT_MODIFICATION", "TIMEOUT_AFTER_MATCH",     "REQUIRED_FILES",
    };
    SCOPED_BUFFER(pattern);
    entry->command = (struct strings){0};
    for (const char *c = entry->name; *c; c++)
        buffer_format(&pattern, "\\%c", *c);
    array_append(arena, &entry->command, &options->words);
    struct strings words = text_split(arena, "--output-on-failure --no-tests=error -FA . -R", " ");
    array_append(arena, &entry->command, &words);
    array_push(arena, &entry->command, arena_format(arena, "^%s$", buffer_text(&pattern)));
    entry->folder = options->folder;

    for (size_t i = 0; i < COUNT_OF(applied); i++)
        value_put(arena, entry->properties, applied[i], value_boolean(false));
    struct value *skipped = value_list(arena);
    value_append(arena, skipped, value_string(arena, "\\*\\*\\*Skipped"));
    value_put(arena, entry->properties, "SKIP_REGULAR_EXPRESSION", skipped);
}

/* NULL for an entry that claims nothing. */
static const struct claims *claims_of(struct suite_run *suite, const struct entry *entry)
{
    struct build *build = suite->state;
    struct claims claims = {
        .locks = entry_list(suite->arena, entry, "RESOURCE_LOCK"),
        .serial = entry_has(entry, "RUN_SERIAL"),
        .processors =
            (int)fmin(fmax(value_get_number(entry->properties, "PROCESSORS", 0), 0), INT16_MAX),
        .slots = demands_of(suite->arena, entry),
        .pool = &build->resources.all,
    };
    array_each (before, &entry->after)
        if ((*before)->job)
            array_push(suite->arena, &claims.after, (*before)->job);
    if (!claims.locks.count && !claims.serial && !claims.processors && !claims.slots.count &&
        !claims.after.count)
        return NULL;
    if (!suite->only_listing)
        resources_provide(suite, &claims.slots, &build->resources);
    return memcpy(arena_new(suite->arena, struct claims), &claims, sizeof claims);
}

static bool is_utf8(const char *text)
{
    SCOPED_BUFFER(valid);
    unicode_add_valid(&valid, text, strlen(text));
    return text_equal(buffer_text(&valid), text);
}

/* Adds jobs in ctest's order: each entry after those that it depends on. */
static void add_job(struct suite_run *suite, struct entry *entry)
{
    struct build *build = suite->state;
    if (entry->added)
        return;
    entry->added = true;
    array_each (before, &entry->after)
        add_job(suite, *before);
    struct job *job = entry->job = entry->needed ? suite_add_unlisted(suite, entry->name)
                                                 : suite_add(suite, entry->name, NULL);
    if (!job)
        return;
    job->detail = entry;
    double timeout = value_get_number(entry->properties, "TIMEOUT", -1);
    if (timeout >= 0)
        suite_declare(job, &(struct settings){.timeout = timeout > 0 ? timeout : NO_TIMEOUT,
                                              .given_at[SETTING_TIMEOUT].file = "TIMEOUT"});
    if (entry_has(entry, "DISABLED"))
        suite_settle(job, (struct attempt){OUTCOME_SKIPPED, .message = "it is disabled"});
    if ((!entry->command.count && entry->after.count) || !is_utf8(build->options.build))
        leave_to_ctest(suite->arena, &build->options, entry);
}

static int costliest_first(const void *left, const void *right)
{
    const struct entry *a = *(struct entry *const *)left;
    const struct entry *b = *(struct entry *const *)right;
    double difference =
        value_get_number(b->properties, "COST", 0) - value_get_number(a->properties, "COST", 0);
    return difference != 0 ? (difference > 0) - (difference < 0)
                           : (a->index > b->index) - (a->index < b->index);
}

static bool list(struct suite_run *suite, struct error *error)
{
    struct arena *arena = suite->arena;
    struct build *build = suite->state = arena_new(arena, struct build);
    struct ctest_options *options = &build->options;
    struct entries entries = {0};
    if (!ctest_options_read(suite, options, error))
        return false;
    const char *spec = options->resource_spec
                           ? options->resource_spec
                           : ctest_configured_resource_spec(arena, options->build);
    suite_set_defaults(suite, &options->layer);
    suite->repeat = options->repeat;
    suite->most_failures = options->stop_on_failure;
    if (options->configuration)
        environment_set(arena, &suite->environment, "CMAKE_CONFIG_TYPE", options->configuration);
    if ((spec && !resources_read_spec(arena, spec, &build->resources, error)) ||
        !(build->common_folder = suite_make_folder(suite, arena, error)) ||
        !ctest_list(suite, options, &entries, error))
        return false;

    array_each (entry, &entries)
        if (suite_wants(suite, (*entry)->name) && !entry_has(*entry, "DISABLED"))
            mark_fixtures(*entry);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, costliest_first);
    array_each (entry, &entries)
        add_job(suite, *entry);
    array_each (job, &suite->jobs)
        (*job)->claims = claims_of(suite, (*job)->detail);
    if (!discovered_share(suite, &entries, error) ||
        !custom_read(suite, options, &build->custom, error))
        return false;
    if (!custom_run(suite, options, &build->custom.before))
        suite_stop(suite);
    return true;
}

static void place_test(const struct entry *entry)
{
    if (!entry->job->file && entry->file && *entry->file == '/')
        program_place_test(NULL, entry->job, entry->file, entry->line);
}

static void settle(struct entry *entry, enum outcome outcome, const char *format, ...)
    PRINTF_LIKE(3);
static void settle(struct entry *entry, enum outcome outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(entry->job->suite->arena, format, arguments);
    va_end(arguments);
    place_test(entry);
    suite_settle(entry->job, (struct attempt){outcome, .message = message});
}

static const struct entry *find_failed_setup(const struct entry *entry)
{
    array_each (setup, &entry->setups) {
        const struct job *job = (*setup)->job;
        if (job && ((*setup)->blocked || job->test->status == TEST_FAILED ||
                    job->test->status == TEST_NOT_RUN))
            return *setup;
    }
    return NULL;
}

static const char *find_missing_file(struct arena *arena, const struct entry *entry)
{
    struct strings files = entry_list(arena, entry, "REQUIRED_FILES");
    array_each (file, &files)
        if (!file_exists(path_join(arena, entry->folder ?: ".", *file)))
            return *file;
    return NULL;
}

/* Without a spec ctest assigns no slots, so an entry that asks for too many runs with none. */
static void admit(struct job *job)
{
    SCOPED_ARENA(scratch);
    const struct build *build = job->suite->state;
    struct entry *entry = job->detail;
    const struct entry *setup = find_failed_setup(entry);
    const char *missing = find_missing_file(&scratch, entry);
    entry->blocked = setup != NULL;
    if (setup)
        settle(entry, OUTCOME_SKIPPED, "its set-up, %s, did not pass", setup->name);
    else if (missing)
        settle(entry, OUTCOME_FAILED, "it requires %s, which does not exist", missing);
    else if (!entry->command.count)
        settle(entry, OUTCOME_FAILED,
               "ctest cannot find its program; is it built, and does the build need -C?");
    else if (job->claims && build->resources.from_spec &&
             !resources_could_suffice(&build->resources, &job->claims->slots))
        settle(entry, OUTCOME_FAILED, "its RESOURCE_GROUPS exceed the resource spec file");
}

static void read_generated_spec(struct job *job)
{
    struct build *build = job->suite->state;
    struct entry *entry = job->detail;
    struct error error;
    const char *spec = value_get_text(entry->properties, "GENERATED_RESOURCE_SPEC_FILE", NULL);
    bool passed = job->test->status == TEST_PASSED || job->test->status == TEST_FLAKY;
    if (spec && passed &&
        !resources_read_spec(job->suite->arena, spec, &build->resources, &error)) {
        error.status = STATUS_FAILED;
        error_wrap(&error, "%s", job->test->id);
        suite_fail(job->suite, &error);
        entry->blocked = true;
    }
}

static void read_output(struct worker *worker, const char *bytes, size_t length)
{
    const struct ctest_worker *state = worker->state;
    if (state->batch)
        batch_read(state->batch, bytes, length);
    else
        verdict_read(state->watch, bytes, length);
}

static bool is_script_without_shebang(const char *path)
{
    char start[3] = "";
    SCOPED_DESCRIPTOR(file) = file_is_program(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    return file >= 0 && read(file, start, 2) > 0 && !text_equal(start, "#!") &&
           (isprint((unsigned char)*start) || *start == '\n');
}

/* As execvp does for ctest, this gives such a script to the shell. */
static struct strings command_of(struct worker *worker, const struct entry *entry)
{
    struct strings words = {0};
    array_append(&worker->arena, &words, &worker->suite->suite->wrapper);
    if (is_script_without_shebang(entry->command.items[0]))
        array_push(&worker->arena, &words, "/bin/sh");
    array_append(&worker->arena, &words, &entry->command);
    early_exit_prepare(worker, entry, &words);
    return words;
}

static bool spawn_process(struct worker *worker, struct ctest_worker *state, struct error *error)
{
    struct arena *arena = &worker->arena;
    const struct build *build = worker->suite->state;
    struct entry *entry = worker_first_job(worker)->detail;
    if (worker->slots.count || build->resources.from_spec)
        resources_set_variables(arena, &worker->slots, &worker->environment);
    environment_set(arena, &worker->environment, "TMPDIR", build->common_folder);
    environment_set(arena, &worker->environment, "TEST_TMPDIR", build->common_folder);
    environment_set(arena, &worker->environment, "CTEST_INTERACTIVE_DEBUG_MODE", "1");
    environment_set(arena, &worker->environment, "PWD", entry->folder);
    if (!entry_set_variables(arena, entry, &worker->environment, error))
        return false;
    if (worker->feeding == FEED_BATCH) {
        discovered_set_variables(arena, entry, &worker->environment);
        return (state->batch = batch_start(worker, error)) != NULL;
    }
    entry->warm.record = NULL; /* it writes its own report */
    worker_leave_services(worker);
    return (state->watch = verdict_watch(worker, entry, error)) &&
           worker_spawn(worker, command_of(worker, entry).items, entry->folder, error);
}

static bool start(struct worker *worker, struct error *error)
{
    struct ctest_worker *state = worker->state = arena_new(&worker->arena, struct ctest_worker);
    if (spawn_process(worker, state, error))
        return true;
    place_test(worker_first_job(worker)->detail);
    return false;
}

static void judge(struct worker *worker, const struct process_end *end, struct ending *ending)
{
    const struct build *build = worker->suite->state;
    const struct ctest_worker *state = worker->state;
    const struct job *job = worker_current_job(worker);
    struct attempt *attempt = &ending->attempt;
    if (state->batch) {
        batch_judge(state->batch, end, ending);
        return;
    }
    if (!job)
        return;
    const struct entry *entry = job->detail;
    verdict_apply(state->watch, end, attempt);
    if (outcome_is_failure(attempt->outcome))
        place_test(entry);
    if (end->timed_out && test_count_failures(job->test) < (size_t)build->options.timeout_reruns)
        ending->rerun = RERUN_IN_NEW_PROCESS;
    if (entry->wrapper && attempt->outcome == OUTCOME_PASSED && !attempt->message)
        attempt->message =
            arena_format(&worker->arena, "it ran as one test, behind %s", entry->wrapper);
}

static void finish(struct suite_run *suite)
{
    const struct build *build = suite->state;
    custom_run(suite, &build->options, &build->custom.after);
    discovered_suggest(suite);
    gtest_reports_write(suite);
    suite_write_junit(suite, build->options.junit);
}

const struct suite_kind ctest_kind = {
    .name = "ctest",
    .from_command = from_command,
    .list = list,
    .admit = admit,
    .start = start,
    .read = read_output,
    .judge = judge,
    .recorded = read_generated_spec,
    .finish = finish,
};
