#include "runners/suites/native/gtest_report.h"

#include <stdlib.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "runners/suites/native/gtest_json.h"

struct gtest_record {
    const char *path; /* without its extension if `numbered` */
    bool numbered;    /* it is to take a name that no file has yet */
    bool json;

    struct xml_element *entry;        /* from the list, until a process has reported it */
    struct xml_element *suite, *root; /* for their attributes, which include properties */
    struct xml_element *strays;       /* a chain of test suites */
};

static bool has_format(const char *output, const char *format)
{
    return strcspn(output, ":") == strlen(format) && text_starts_with(output, format);
}

bool gtest_report_check(const char *output, struct error *error)
{
    SCOPED_ARENA(scratch);
    return has_format(output, "xml") || has_format(output, "json") ||
           error_choice(error, (struct position){"GTEST_OUTPUT or --gtest_output"}, "format",
                        arena_copy(&scratch, output, strcspn(output, ":")),
                        (const char *const[]){"xml", "json", NULL});
}

static struct xml_element *make_element(struct arena *arena, const char *name)
{
    struct xml_element *element = arena_new(arena, struct xml_element);
    *element = (struct xml_element){name, .text = ""};
    return element;
}

void gtest_report_want(struct arena *arena, struct native_case *native, const char *output,
                       const struct xml_element *listed)
{
    const struct program *program = native->program;
    struct gtest_record *record = native->record = arena_new(arena, struct gtest_record);
    const char *colon = strchr(output, ':');
    record->json = has_format(output, "json");
    record->numbered = colon && (!colon[1] || text_ends_with(colon, "/"));
    const char *path = record->json ? "test_detail.json" : "test_detail.xml";
    if (record->numbered)
        path = arena_format(arena, "%s%s", colon + 1, path_name(program->path));
    else if (colon)
        path = colon + 1;
    record->path = path_join(arena, program->folder, path);
    record->entry = listed ? xml_copy(arena, listed) : make_element(arena, "testcase");
}

static struct gtest_record *record_of(const struct job *job)
{
    const struct native_case *native = job->detail;
    return native ? native->record : NULL;
}

static struct xml_element *copy_attributes(struct arena *arena, const struct xml_element *element)
{
    struct xml_element bare = *element;
    bare.children = NULL;
    bare.text = "";
    return xml_copy(arena, &bare);
}

void gtest_report_keep(struct job *job, const struct gtest_part *part)
{
    struct arena *arena = job->suite->arena;
    struct gtest_record *record = record_of(job);
    /* A process in which the case failed may outlast the one in which it then passed. */
    if (!record || (job->test->status == TEST_FLAKY && xml_child(part->entry, "failure")))
        return;
    record->entry = xml_copy(arena, part->entry);
    record->suite = copy_attributes(arena, part->suite);
    record->root = copy_attributes(arena, part->root);
    const struct xml_element *properties = xml_child(part->suite, "properties");
    record->suite->children = properties ? xml_copy(arena, properties) : NULL;
    properties = xml_child(part->root, "properties");
    record->root->children = properties ? xml_copy(arena, properties) : NULL;
}

void gtest_report_keep_strays(struct job *job, const struct xml_element *root)
{
    struct arena *arena = job->suite->arena;
    struct gtest_record *record = record_of(job);
    if (!record)
        return;
    xml_each (suite, root) {
        xml_each (entry, suite) {
            if (*xml_get(entry, "name", "") || !xml_child(entry, "failure"))
                continue;
            struct xml_element *stray = copy_attributes(arena, suite);
            stray->children = xml_copy(arena, entry);
            stray->next = record->strays;
            record->strays = stray;
        }
    }
}

/* For a case whose process wrote no report, as after a crash, or that never ran. */
static void describe(struct arena *arena, const struct job *job, struct xml_element *entry)
{
    const struct test *test = job->test;
    const struct native_case *native = job->detail;
    const char *dot = native->name + strcspn(native->name, ".");
    const struct attempt *last = test_last_attempt(test);
    bool ran = last && test->status != TEST_NOT_RUN && !native->disabled;
    bool skipped = test->status == TEST_SKIPPED;
    xml_set(arena, entry, "name", *dot ? dot + 1 : dot);
    xml_set(arena, entry, "status", ran ? "run" : "notrun");
    xml_set(arena, entry, "result", !ran ? "suppressed" : skipped ? "skipped" : "completed");
    xml_set(arena, entry, "time", arena_format(arena, "%.3f", ran ? last->seconds : 0));
    xml_set(arena, entry, "timestamp",
            arena_format(arena, "%.19s.000", ran ? timestamp_now(arena) : "1970-01-01T00:00:00"));
    xml_set(arena, entry, "classname",
            arena_copy(arena, native->name, (size_t)(dot - native->name)));
    entry->children = NULL;
    if (!ran || (!skipped && test->status != TEST_FAILED))
        return;

    const struct attempt *cause = skipped ? last : test_last_failure(test);
    entry->children = make_element(arena, skipped ? "skipped" : "failure");
    entry->children->text = attempt_reason(cause);
    xml_set(arena, entry->children, "message", entry->children->text);
    if (!skipped)
        xml_set(arena, entry->children, "type", "");
}

static struct xml_element *final_entry(struct arena *arena, const struct job *job)
{
    const struct gtest_record *record = record_of(job);
    bool failed = xml_child(record->entry, "failure") != NULL;
    if (!record->suite || failed != (job->test->status == TEST_FAILED) ||
        (job->test->status == TEST_SKIPPED && !xml_child(record->entry, "skipped")))
        describe(arena, job, record->entry);
    return record->entry;
}

struct counts {
    size_t tests, failures, disabled, skipped;
    double seconds;
};

static void count_suite(const struct xml_element *suite, struct counts *counts)
{
    xml_each (entry, suite) {
        if (!text_equal(entry->name, "testcase"))
            continue;
        counts->tests++;
        counts->failures += xml_child(entry, "failure") != NULL;
        counts->disabled += text_equal(xml_get(entry, "status", ""), "notrun");
        counts->skipped += text_equal(xml_get(entry, "result", ""), "skipped");
        counts->seconds += strtod(xml_get(entry, "time", ""), NULL);
    }
}

static void set_counts(struct arena *arena, struct xml_element *element,
                       const struct counts *counts)
{
    xml_set(arena, element, "tests", arena_format(arena, "%zu", counts->tests));
    xml_set(arena, element, "failures", arena_format(arena, "%zu", counts->failures));
    xml_set(arena, element, "disabled", arena_format(arena, "%zu", counts->disabled));
    if (text_equal(element->name, "testsuite"))
        xml_set(arena, element, "skipped", arena_format(arena, "%zu", counts->skipped));
    xml_set(arena, element, "errors", "0");
    xml_set(arena, element, "time", arena_format(arena, "%.3f", counts->seconds));
}

static void count_all(struct arena *arena, struct xml_element *root)
{
    struct counts total = {0};
    xml_each (suite, root) {
        struct counts counts = {0};
        if (!text_equal(suite->name, "testsuite"))
            continue;
        count_suite(suite, &counts);
        count_suite(suite, &total);
        set_counts(arena, suite, &counts);
    }
    set_counts(arena, root, &total);
}

/* Puts a chain of elements at `end`, and returns the new end. */
static struct xml_element **append(struct xml_element **end, struct xml_element *chain)
{
    for (*end = chain; *end;)
        end = &(*end)->next;
    return end;
}

static bool in_one_suite(const struct job *a, const struct job *b)
{
    const struct native_case *of_a = a->detail;
    const struct native_case *of_b = b->detail;
    return strncmp(of_a->name, of_b->name, strcspn(of_a->name, ".") + 1) == 0 &&
           text_equal(of_a->program->path, of_b->program->path);
}

static struct xml_element *assemble_suite(struct arena *arena, struct job **jobs, size_t count)
{
    struct xml_element *suite = NULL;
    for (size_t i = 0; i < count && !suite; i++)
        suite = record_of(jobs[i])->suite;
    suite = suite ?: make_element(arena, "testsuite");
    struct xml_element **end = append(&suite->children, suite->children);
    for (size_t i = 0; i < count; i++)
        end = append(end, final_entry(arena, jobs[i]));
    xml_set(arena, suite, "name", xml_get(record_of(jobs[0])->entry, "classname", ""));
    return suite;
}

static struct xml_element *assemble(struct arena *arena, struct job **jobs, size_t count)
{
    struct xml_element *root = NULL;
    for (size_t i = 0; i < count && !root; i++)
        root = record_of(jobs[i])->root;
    root = root ?: make_element(arena, "testsuites");
    struct xml_element **end = append(&root->children, root->children);
    for (size_t first = 0, next = 1; first < count; first = next++) {
        while (next < count && in_one_suite(jobs[first], jobs[next]))
            next++;
        end = append(end, assemble_suite(arena, jobs + first, next - first));
    }
    for (size_t i = 0; i < count; i++)
        end = append(end, record_of(jobs[i])->strays);
    count_all(arena, root);
    xml_set(arena, root, "name", "AllTests");
    return root;
}

/* As GoogleTest names them: unit.xml, unit_1.xml, unit_2.xml. */
static const char *choose_path(struct arena *arena, const struct gtest_record *record)
{
    if (!record->numbered)
        return record->path;
    const char *extension = record->json ? "json" : "xml";
    const char *path = arena_format(arena, "%s.%s", record->path, extension);
    for (int number = 1; file_exists(path); number++)
        path = arena_format(arena, "%s_%d.%s", record->path, number, extension);
    return path;
}

static bool write_report(struct job **jobs, size_t count, struct error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(text);
    const struct gtest_record *record = record_of(jobs[0]);
    const struct xml_element *root = assemble(&scratch, jobs, count);
    if (record->json)
        json_add(&text, gtest_json(&scratch, root), JSON_INDENTED);
    else
        xml_add_document(&text, root);
    const char *path = choose_path(&scratch, record);
    return file_make_folders(path_folder(&scratch, path), error) &&
           file_write(path, text.bytes, text.length, error);
}

struct placed {
    const char *path;
    size_t index;
};

static int compare_placed(const void *left, const void *right)
{
    const struct placed *a = left;
    const struct placed *b = right;
    int order = strcmp(a->path, b->path);
    return order ?: (a->index > b->index) - (a->index < b->index);
}

void gtest_reports_write(struct suite_run *suite)
{
    SCOPED_ARENA(scratch);
    struct ARRAY_OF(struct placed) places = {0};
    for (size_t i = 0; i < suite->jobs.count; i++)
        if (record_of(suite->jobs.items[i]))
            array_push(&scratch, &places, {record_of(suite->jobs.items[i])->path, i});
    if (!places.count || suite->only_listing)
        return;
    qsort(places.items, places.count, sizeof *places.items, compare_placed);

    struct jobs jobs = {0};
    array_each (place, &places) {
        array_push(&scratch, &jobs, suite->jobs.items[place->index]);
        if (place[1].path && text_equal(place[1].path, place->path))
            continue;
        struct error error;
        if (!write_report(jobs.items, jobs.count, &error)) {
            suite_fail(suite, &error);
            return;
        }
        jobs.count = 0;
    }
}
