/*
 * GoogleTest. A batch is followed by the markers in its output. Its XML report, which is written
 * only if the program gets to its end, speaks for the cases whose markers were not seen.
 */
#include <stdlib.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/native/batch.h"
#include "runners/native/gtest_marker.h"
#include "runners/native/gtest_report.h"

#define FAILURE_HEADING ": Failure\n"
#define REPORT_FILE "gridci-report.xml"

/* Linux allows an argument 128 KiB. A longer filter goes in a file, which fewer builds can read. */
enum { LONGEST_FILTER = 100 << 10 };

struct progress {
    enum {
        STAGE_SILENT,       /* no marker has been seen */
        STAGE_SETTING_UP,   /* the environment, or a test suite */
        STAGE_TEARING_DOWN, /* a case has started since */
        STAGE_GIVING_UP, /* a tear-down failed, so the other cases are skipped: no fault of theirs
                          */
    } stage;
    bool set_up_failed;
};

static const char *after_prefix(const char *text, const char *prefix)
{
    return text_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

static bool take_arguments(struct arena *arena, const struct strings *words,
                           struct program *program, struct error *error)
{
    const char *output = environment_get(program->environment, "GTEST_OUTPUT");
    const char *bazels = environment_get(program->environment, "XML_OUTPUT_FILE");
    if (!output && bazels)
        output = arena_format(arena, "xml:%s", bazels);
    array_each (word, words) {
        if (after_prefix(*word, "--gtest_output="))
            output = after_prefix(*word, "--gtest_output=");
        else if (text_starts_with(*word, "--gtest_filter="))
            array_push(arena, &program->selectors, *word);
        else if (!text_starts_with(*word, "--gtest_brief"))
            array_push(arena, &program->arguments, *word);
    }
    program->output = output && *output ? output : NULL;
    return !program->output || gtest_report_check(output, error);
}

static void ask_for_list(struct arena *arena, const char *path, struct strings *words)
{
    array_push(arena, words, "--gtest_list_tests");
    array_push(arena, words, arena_format(arena, "--gtest_output=xml:%s", path));
}

static bool is_disabled(const char *name)
{
    return text_starts_with(name, "DISABLED_") || strstr(name, "/DISABLED_");
}

static bool runs_disabled(const struct program *program)
{
    const char *value = environment_get(program->environment, "GTEST_ALSO_RUN_DISABLED_TESTS");
    bool runs = value && !text_equal(value, "0");
    array_each (word, &program->arguments) {
        value = after_prefix(*word, "--gtest_also_run_disabled_tests");
        if (value)
            runs = !*value || !value[1] || !strchr("0fF", value[1]);
    }
    return runs;
}

static void read_list(struct arena *arena, const struct xml_element *root, struct program *program)
{
    bool heeds_disabled = !runs_disabled(program);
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
                .disabled = heeds_disabled && (is_disabled(suite_name) || is_disabled(name)),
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

static struct batch_member *find_member(const struct batch *batch, const char *name)
{
    struct batch_member key = {.native = &(struct native_case){name}};
    return bsearch(&key, batch->members.items, batch->members.count, sizeof key, compare_names);
}

static bool add_filter(struct batch *batch, struct strings *words, struct error *error)
{
    struct arena *arena = &batch->worker->arena;
    SCOPED_BUFFER(flag);
    array_each (member, &batch->members) {
        buffer_add_text(&flag, flag.length ? ":" : "--gtest_filter=");
        /* A filter has no way to quote its own punctuation. */
        for (const char *c = member->native->name; *c; c++)
            buffer_add_byte(&flag, strchr(":-*\n", *c) ? '?' : *c);
    }
    if (flag.length <= LONGEST_FILTER) {
        array_push(arena, words, buffer_keep(&flag, arena));
        return true;
    }
    const char *path = path_join(arena, batch->worker->folder, "gridci-flags");
    array_push(arena, words, arena_format(arena, "--gtest_flagfile=%s", path));
    return file_write(path, flag.bytes, flag.length, error);
}

static bool prepare(struct batch *batch, struct strings *words, struct error *error)
{
    struct worker *worker = batch->worker;
    struct arena *arena = &worker->arena;
    batch->state = arena_new(arena, struct progress);
    batch_sort(batch, compare_names);

    /* The list has heeded these already. */
    environment_set(arena, &worker->environment, "GTEST_TOTAL_SHARDS", NULL);
    environment_set(arena, &worker->environment, "GTEST_SHARD_INDEX", NULL);
    array_push(arena, words,
               arena_format(arena, "--gtest_output=xml:%s/" REPORT_FILE, worker->folder));
    if (worker->feeding == FEED_BATCH) {
        array_push(arena, words, "--gtest_color=yes");
        /* As variables, since releases before 1.11 would refuse them as flags. */
        environment_set(arena, &worker->environment, "GTEST_BRIEF", NULL);
        environment_set(arena, &worker->environment, "GTEST_FAIL_FAST", "1");
    }
    return add_filter(batch, words, error);
}

static void end_case(struct batch *batch, const struct gtest_marker *marker)
{
    struct progress *progress = batch->state;
    enum outcome outcome = OUTCOME_PASSED;
    if (marker->label == GTEST_FAILED) {
        worker_keep_output(batch->worker, "[  FAILED  ] ", strlen("[  FAILED  ] "));
        worker_keep_output(batch->worker, marker->text, marker->length);
        worker_keep_output(batch->worker, "\n", 1);
        outcome = OUTCOME_FAILED;
    } else if (marker->label == GTEST_SKIPPED) {
        /* GoogleTest calls a case skipped when its SetUpTestSuite has failed. */
        outcome = progress->set_up_failed ? OUTCOME_FAILED : OUTCOME_SKIPPED;
    }
    progress->set_up_failed = false;
    batch_case_ended(batch, outcome);
}

static void heed_between_cases(struct batch *batch, const struct gtest_marker *marker)
{
    struct progress *progress = batch->state;
    if (marker->label == GTEST_RULE)
        progress->stage = STAGE_SETTING_UP;
    if (marker->label != GTEST_RUN)
        return;
    SCOPED_ARENA(scratch);
    struct batch_member *member =
        find_member(batch, arena_copy(&scratch, marker->text, marker->length));
    progress->stage = STAGE_TEARING_DOWN;
    if (member)
        batch_case_started(batch, member);
}

static void read_between_cases(struct batch *batch, const char *line, size_t length)
{
    static const char filter_note[] = GTEST_MARKER_START "3mNote: Google Test filter = ";
    struct progress *progress = batch->state;
    if (memmem(line, length, filter_note, strlen(filter_note))) {
        batch_drop_line(batch, line, length);
        return;
    }
    worker_keep_output(batch->worker, line, length);
    if (!memmem(line, length, FAILURE_HEADING, strlen(FAILURE_HEADING)))
        return;
    if (progress->stage == STAGE_TEARING_DOWN)
        progress->stage = STAGE_GIVING_UP;
    else
        progress->set_up_failed = true;
}

static void read_line(struct batch *batch, const char *line, size_t length)
{
    struct worker *worker = batch->worker;
    const struct progress *progress = batch->state;
    struct gtest_marker marker;
    bool marked = gtest_marker_find(line, length, &marker);
    if (worker->spoiled) {
        /* A release without fail-fast runs on after a failure. */
        if (marked && marker.label == GTEST_OK && !batch->program->output)
            worker_kill(worker);
    } else if (worker->in_case) {
        bool ends = marked && gtest_marker_ends(&marker, batch->current->native->name);
        worker_keep_output(worker, line, ends ? marker.offset : length);
        if (ends)
            end_case(batch, &marker);
    } else if (progress->stage != STAGE_GIVING_UP && marked) {
        heed_between_cases(batch, &marker);
    } else if (!marked) {
        read_between_cases(batch, line, length);
    }
}

/* A case that the global set-up has skipped is reported as complete, but with no date. */
static enum outcome outcome_of_entry(const struct xml_element *entry)
{
    if (xml_child(entry, "failure"))
        return OUTCOME_FAILED;
    bool ran = text_equal(xml_get(entry, "status", ""), "run") &&
               !text_equal(xml_get(entry, "result", ""), "skipped") &&
               !text_starts_with(xml_get(entry, "timestamp", ""), "19");
    return ran ? OUTCOME_PASSED : OUTCOME_SKIPPED;
}

/* For each member, its part of the report; `entry` is NULL if it has none. */
static struct gtest_part *read_parts(struct arena *arena, const struct batch *batch,
                                     const struct xml_element *report)
{
    struct gtest_part *parts = arena_new_array(arena, struct gtest_part, batch->members.count);
    xml_each (suite, report) {
        xml_each (entry, suite) {
            const struct batch_member *member =
                find_member(batch, arena_format(arena, "%s.%s", xml_get(suite, "name", ""),
                                                xml_get(entry, "name", "")));
            if (member)
                parts[member - batch->members.items] = (struct gtest_part){report, suite, entry};
        }
    }
    return parts;
}

/* The one case of a process that wrote its report. */
static void judge_alone(struct batch *batch, const struct xml_element *entry,
                        struct attempt *attempt)
{
    if (!entry) {
        *attempt = (struct attempt){OUTCOME_FAILED, .message = "the program has no such case"};
        return;
    }
    bool clean = batch->worker->child.wait_status == 0;
    struct attempt found =
        batch_explain(batch, batch->current->job, clean ? outcome_of_entry(entry) : OUTCOME_FAILED);
    if (!clean && !found.message)
        found.message = attempt->message;
    *attempt = found;
}

/* As when a listener has replaced the usual printer, or a case has kept standard output. */
static void end_unseen_cases(struct batch *batch, const struct gtest_part *parts)
{
    struct worker *worker = batch->worker;
    for (size_t i = 0; i < batch->members.count; i++) {
        const struct xml_element *entry = parts[i].entry;
        struct batch_member *member = &batch->members.items[i];
        if (entry && !member->ran && batch_case_started(batch, member)) {
            worker->since = clock_now() - strtod(xml_get(entry, "time", ""), NULL);
            batch_case_ended(batch, outcome_of_entry(entry));
        }
    }
}

/* `parts` is NULL if there is no report. */
static void judge_batch(struct batch *batch, const struct gtest_part *parts,
                        struct attempt *attempt)
{
    struct worker *worker = batch->worker;
    const struct progress *progress = batch->state;
    if (parts && child_succeeded(&worker->child)) {
        const struct xml_element *entry =
            worker->in_case ? parts[batch->current - batch->members.items].entry : NULL;
        if (entry)
            batch_case_ended(batch, outcome_of_entry(entry));
        if (progress->stage != STAGE_GIVING_UP)
            end_unseen_cases(batch, parts);
        *attempt = (struct attempt){OUTCOME_PASSED};
    }
    bool none_seen = !worker->in_case && !worker->ended.count;
    if ((parts && (none_seen || worker->in_case)) || progress->stage == STAGE_SILENT) {
        batch_isolate(batch);
    } else if (none_seen && worker->job_count) {
        /* Alone, the first case will show whether it is its set-up that ends the process. */
        TAILQ_FIRST(&worker->jobs)->feeding = FEED_ONE;
        worker_kill(worker);
    } else if (!worker->in_case && !parts && progress->stage == STAGE_SETTING_UP &&
               worker->job_count) {
        worker->in_case = true; /* it died in the next case's set-up */
        if (attempt->outcome == OUTCOME_PASSED)
            *attempt = batch_ended_early(batch);
    } else if (!worker->in_case && attempt->outcome == OUTCOME_FAILED) {
        const char *message = batch_explain(batch, NULL, OUTCOME_FAILED).message;
        attempt->message = message ? message : attempt->message;
    }
}

static void judge(struct batch *batch, struct attempt *attempt)
{
    SCOPED_ARENA(scratch);
    struct worker *worker = batch->worker;
    bool needed = worker->job_count || batch->members.items->native->record;
    const struct xml_element *report =
        needed ? program_read_xml(&scratch, path_join(&scratch, worker->folder, REPORT_FILE))
               : NULL;
    const struct gtest_part *parts = report ? read_parts(&scratch, batch, report) : NULL;

    bool counts = !worker->spoiled && attempt->outcome != OUTCOME_INTERRUPTED;
    if (counts && worker->feeding == FEED_BATCH)
        judge_batch(batch, parts, attempt);
    else if (counts && attempt->outcome <= OUTCOME_FAILED && parts)
        judge_alone(batch, parts->entry, attempt);
    else if (counts && attempt->outcome <= OUTCOME_FAILED)
        *attempt = batch_ended_early(batch);

    for (size_t i = 0; parts && i < batch->members.count; i++)
        if (batch->members.items[i].ran && parts[i].entry)
            gtest_report_keep(batch->members.items[i].job, &parts[i]);
    if (report && counts)
        gtest_report_keep_strays(batch->members.items->job, report);
}

const struct framework gtest_framework = {
    .name = "GoogleTest",
    .signature = SIGNATURE_GTEST,
    .queries = (const char *const[]){"--gtest_list_tests", "--help", "-h", NULL},
    .mark = GTEST_MARKER_START,
    .failure_heading = FAILURE_HEADING,
    .skip_heading = ": Skipped\n",
    .take_arguments = take_arguments,
    .ask_for_list = ask_for_list,
    .read_list = read_list,
    .prepare = prepare,
    .read_line = read_line,
    .judge = judge,
};
