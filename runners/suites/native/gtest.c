/* GoogleTest: its list, and the markers in its output, by which a batch is followed. */
#include "runners/suites/native/gtest.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "runners/suites/native/gtest_marker.h"
#include "runners/suites/native/gtest_options.h"
#include "runners/suites/native/gtest_report.h"

#define FAILURE_HEADING ": Failure\n"

static void ask_for_list(struct arena *arena, const char *path, struct strings *words)
{
    array_push(arena, words, "--gtest_list_tests");
    array_push(arena, words, arena_format(arena, "--gtest_output=xml:%s", path));
}

static bool is_disabled(const char *name)
{
    return text_starts_with(name, "DISABLED_") || strstr(name, "/DISABLED_");
}

static void read_list(struct arena *arena, const struct xml_element *root, struct program *program)
{
    bool skips_disabled =
        !gtest_switch(&program->arguments, program->environment, "also_run_disabled_tests");
    xml_each (suite, root) {
        const char *suite_name = xml_get(suite, "name", "");
        xml_each (element, suite) {
            const char *name = xml_get(element, "name", "");
            const char *file = xml_get(element, "file", NULL);
            struct native_case native = {
                .name = arena_format(arena, "%s.%s", suite_name, name),
                .program = program,
                .index = program->cases.count,
                .file = file ? arena_string(arena, file) : NULL,
                .line = (int)strtol(xml_get(element, "line", ""), NULL, 10),
                .disabled = skips_disabled && (is_disabled(suite_name) || is_disabled(name)),
            };
            if (program->output)
                gtest_report_want(arena, &native, program->output, element);
            array_push(arena, &program->cases, native);
        }
    }
}

static int compare_names(const void *left, const void *right)
{
    const struct batch_member *a = left;
    const struct batch_member *b = right;
    return strcmp(a->native->name, b->native->name);
}

struct batch_member *gtest_find_member(const struct batch *batch, const char *name)
{
    struct batch_member key = {.native = &(struct native_case){name}};
    return bsearch(&key, batch->members.items, batch->members.count, sizeof key, compare_names);
}

static bool prepare(struct batch *batch, struct strings *words, struct error *error)
{
    (void)error;
    struct worker *worker = batch->worker;
    struct arena *arena = &worker->arena;
    struct gtest_progress *progress = batch->state = arena_new(arena, struct gtest_progress);
    progress->setting_up = "";
    gtest_select(batch, words);
    batch_sort(batch, compare_names);

    static const char *const taken_over[] = {"GTEST_REPEAT", "GTEST_BRIEF", "GTEST_FAIL_FAST"};
    for (size_t i = 0; i < COUNT_OF(taken_over); i++)
        environment_set(arena, &worker->environment, taken_over[i], NULL);
    array_push(arena, words,
               arena_format(arena, "--gtest_output=xml:%s/" GTEST_REPORT_FILE, worker->folder));
    if (worker->feeding == FEED_BATCH)
        array_push(arena, words, "--gtest_color=yes");
    worker->rounds = worker->feeding == FEED_BATCH ? worker->suite->repeat : 1;
    for (struct job *job = worker_first_job(worker); job; job = worker_next_job(job))
        worker->rounds = MIN(worker->rounds, job_count_rounds(job));
    if (worker->rounds > 1)
        array_push(arena, words, arena_format(arena, "--gtest_repeat=%d", worker->rounds));
    return true;
}

/* A program that stays silent for much longer than it took to list may be hung in a case. */
static void started(struct batch *batch)
{
    struct worker *worker = batch->worker;
    double start_seconds = 1 + 2 * batch->program->listing.seconds;
    worker_set_deadline(worker, MIN(start_seconds + worker_first_job(worker)->settings->timeout,
                                    worker->suite->settings->compile_timeout));
}

/* GoogleTest skips the cases whose set-up has failed, and exits 1. */
static void end_case(struct batch *batch, const struct gtest_marker *marker)
{
    const struct gtest_progress *progress = batch->state;
    if (marker->label == GTEST_FAILED) {
        batch_keep(batch, "[  FAILED  ] ", strlen("[  FAILED  ] "));
        batch_keep(batch, marker->text, marker->length);
        batch_keep(batch, "\n", 1);
    }
    batch_case_ended(batch,
                     marker->label == GTEST_FAILED || progress->set_up_failure ? OUTCOME_FAILED
                     : marker->label == GTEST_SKIPPED                          ? OUTCOME_SKIPPED
                                                                               : OUTCOME_PASSED,
                     0);
}

static void start_case(struct batch *batch, const struct gtest_marker *marker)
{
    SCOPED_ARENA(scratch);
    struct worker *worker = batch->worker;
    struct gtest_progress *progress = batch->state;
    const char *name = arena_copy(&scratch, marker->text, marker->length);
    struct batch_member *member = gtest_find_member(batch, name);
    progress->setting_up = NULL;
    if (!member || !batch_case_started(batch, member)) {
        progress->foreign_case = member ? member->native->name : arena_string(&worker->arena, name);
        worker_set_deadline(worker, worker->suite->settings->timeout);
    } else if (progress->set_up_failure) {
        batch_keep(batch, progress->set_up_failure, strlen(progress->set_up_failure));
        batch_keep(batch, "\n", 1);
    }
}

/* A test suite's set-up has the time of its first case, as it would in a process of its own. */
static void start_suite(struct batch *batch, const char *prefix)
{
    struct gtest_progress *progress = batch->state;
    const struct job *job = batch_find_job(batch, prefix);
    progress->setting_up = job ? prefix : NULL;
    progress->set_up_failure = NULL;
    if (job)
        worker_set_deadline(batch->worker, job->settings->timeout);
}

static void take_failure(struct batch *batch)
{
    struct gtest_progress *progress = batch->state;
    if (progress->setting_up && *progress->setting_up)
        progress->set_up_failure = batch_copy_log(batch);
    else if (!progress->stray_failure)
        progress->stray_failure = batch_copy_log(batch);
    progress->failing = false;
    capture_release(batch->worker->output);
}

static void read_marker_between_cases(struct batch *batch, const struct gtest_marker *marker)
{
    struct worker *worker = batch->worker;
    struct gtest_progress *progress = batch->state;
    const char *prefix = gtest_marker_opens_suite(&worker->arena, marker);
    progress->has_markers = true;
    if (progress->failing)
        take_failure(batch);
    if (prefix)
        start_suite(batch, prefix);
    else if (marker->label == GTEST_BANNER)
        worker_set_deadline(worker, worker->suite->settings->compile_timeout);
    else if (marker->label == GTEST_RUN)
        start_case(batch, marker);
}

static void read_line(struct batch *batch, const char *line, size_t length)
{
    static const char filter_note[] = GTEST_MARKER_START "3mNote: Google Test filter = ";
    struct gtest_progress *progress = batch->state;
    struct gtest_marker marker;
    bool marked = gtest_marker_find(line, length, &marker);
    if (worker_current_job(batch->worker)) {
        bool ends = marked && gtest_marker_ends(&marker, batch->current->native->name);
        batch_keep(batch, line, ends ? marker.offset : length);
        if (ends)
            end_case(batch, &marker);
    } else if (progress->foreign_case) {
        if (marked && gtest_marker_ends(&marker, progress->foreign_case))
            progress->foreign_case = NULL;
        else
            batch_keep(batch, line, length);
    } else if (marked) {
        read_marker_between_cases(batch, &marker);
    } else if (memmem(line, length, filter_note, strlen(filter_note))) {
        batch_drop_line(batch, line, length);
    } else {
        batch_keep(batch, line, length);
        progress->failing |= memmem(line, length, FAILURE_HEADING, strlen(FAILURE_HEADING)) != NULL;
    }
}

const struct framework gtest_framework = {
    .name = "GoogleTest",
    .signature = SIGNATURE_GTEST,
    .queries = (const char *const[]){"--gtest_list_tests", "--help", "-h", NULL},
    .mark = GTEST_MARKER_START,
    .failure_heading = FAILURE_HEADING,
    .skip_heading = ": Skipped\n",
    .take_arguments = gtest_take_arguments,
    .ask_for_list = ask_for_list,
    .read_list = read_list,
    .prepare = prepare,
    .started = started,
    .read_line = read_line,
    .judge = gtest_judge,
};
