/* JUnit XML from any tool: pytest, GoogleTest, CTest, Catch2, Surefire, nextest and their kin. */
#include "results/formats.h"

#include <search.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "results/junit_case.h"

struct reading {
    struct arena *arena;
    struct cell_result *result;
    struct value *versions;
    double started;  /* the earliest time that it gives */
    size_t failures; /* the elements that showed one, so far */
    bool interrupted;
    void *by_id; /* a tree of the result's tests */
};

static bool is(const struct xml_element *element, const char *name)
{
    return text_equal(element->name, name);
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const struct test *)a)->id, ((const struct test *)b)->id);
}

/* Returns the test that already has this id; otherwise adds this one and returns it. */
static struct test *find_or_add(struct reading *reading, struct test *test)
{
    struct test **found = tsearch(test, &reading->by_id, compare_ids);
    if (!found)
        out_of_memory();
    return *found;
}

static void finish(struct reading *reading)
{
    struct cell_result *result = reading->result;
    result->tally = (struct tally){0};
    array_each (test, &result->tests) {
        tdelete(*test, &reading->by_id, compare_ids);
        tally_count(&result->tally, *test, 1);
    }
}

/*
 * pytest writes a record for each rerun, and another for a failure in teardown. Nothing tells those
 * from two tests with one name, so the worst stands.
 */
static void add_record(struct reading *reading, struct test *record)
{
    static const int severity[TEST_STATUSES] = {
        [TEST_SKIPPED] = 1, [TEST_PASSED] = 2, [TEST_FLAKY] = 3, [TEST_FAILED] = 4};
    struct test *test = find_or_add(reading, record);
    if (test == record)
        array_push(reading->arena, &reading->result->tests, test);
    else if (severity[record->status] > severity[test->status])
        *test = *record;
}

static void read_case(struct reading *reading, const struct xml_element *element, const char *suite)
{
    struct test *test = junit_read_case(reading->arena, element, suite);
    reading->failures += test_count_failures(test);
    reading->result->job.seconds += junit_seconds(element);
    /* That is how pytest leaves the test during which it was stopped. */
    if (test->status == TEST_PASSED && !xml_get(element, "name", NULL))
        reading->interrupted = true;
    else
        add_record(reading, test);
}

static void read_property(struct reading *reading, const struct xml_element *property)
{
    static const char *const commit_names[] = {"commit", "git.commit", "git_commit", "sha", NULL};
    const char *name = arena_string(reading->arena, xml_get(property, "name", ""));
    const char *value =
        junit_first_line(reading->arena, xml_get(property, "value", property->text));
    if (text_index(name, commit_names) >= 0)
        reading->result->origin.commit = value;
    else if (text_equal(name, "branch"))
        reading->result->origin.branch = value;
    else if (text_ends_with(name, "version"))
        value_put_text(reading->arena, reading->versions, name, value);
}

static void read_problem(struct reading *reading, const struct xml_element *element)
{
    struct attempt failure = junit_read_failure(reading->arena, element, element);
    array_push(reading->arena, &reading->result->problems,
               {BLAME_CODE, failure.message, failure.log});
    reading->failures++;
}

/* A suite that could not start may say so only in its counts. */
static void check_counts(struct reading *reading, const struct xml_element *suite, size_t shown)
{
    double counted =
        strtod(xml_get(suite, "failures", ""), NULL) + strtod(xml_get(suite, "errors", ""), NULL);
    if (shown || !(counted > 0))
        return;
    array_push(reading->arena, &reading->result->problems,
               {BLAME_CODE, arena_format(reading->arena,
                                         "the suite '%.200s' counts %.0f failed, but names none",
                                         xml_get(suite, "name", ""), counted)});
    reading->failures++;
}

static void read_suite(struct reading *reading, const struct xml_element *suite)
{
    size_t failures_before = reading->failures;
    double started = timestamp_parse(xml_get(suite, "timestamp", ""));
    if (started && (!reading->started || started < reading->started))
        reading->started = started;
    if (!reading->result->job.runner)
        reading->result->job.runner =
            junit_first_line(reading->arena, xml_get(suite, "hostname", ""));
    xml_each (child, suite) {
        if (is(child, "testsuite") || is(child, "testsuites") || is(child, "properties"))
            read_suite(reading, child);
        else if (is(child, "testcase"))
            read_case(reading, child, xml_get(suite, "name", ""));
        else if (is(child, "property"))
            read_property(reading, child);
        else if (junit_is_failure(child))
            read_problem(reading, child);
    }
    check_counts(reading, suite, reading->failures - failures_before);
}

bool format_read_junit(struct arena *arena, const struct buffer *text, const char *path,
                       struct cell_result *result, struct error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(decoded);
    if (!junit_decode(text, path, &decoded, error))
        return false;
    const struct xml_element *root =
        xml_parse(&scratch, buffer_text(&decoded), decoded.length, path, error);
    if (!root)
        return false;
    if (!is(root, "testsuites") && !is(root, "testsuite")) {
        error_at(error, root->at, "JUnit starts with <testsuites> or <testsuite>, not <%.100s>",
                 root->name);
        error->cause = FORMAT_UNRELATED;
        return false;
    }
    struct reading reading = {arena, result, value_map(arena)};
    read_suite(&reading, root);
    finish(&reading);
    if (!result->tests.count && !result->problems.count && !result->shard && !reading.interrupted)
        array_push(arena, &result->problems, {BLAME_CODE, "no test ran"});
    result->started = reading.started ?: result->started;
    result->versions = reading.versions;
    result->foreign = true;
    result->state = cell_result_decide(result);
    result->untested = result->state == CELL_PASSED && !tally_has_tested(&result->tally);
    result->partial = reading.interrupted;
    if (reading.interrupted && result->state == CELL_PASSED) {
        result->state = CELL_INTERRUPTED;
        result->reason = "it was stopped before its last test";
    }
    return true;
}

void junit_add_earlier_try(struct arena *arena, const struct cell_result *earlier,
                           struct cell_result *result)
{
    struct reading reading = {arena, result};
    array_each (test, &result->tests)
        find_or_add(&reading, *test);
    array_each (entry, &earlier->tests) {
        if ((*entry)->status != TEST_FAILED)
            continue;
        struct test *test = find_or_add(&reading, *entry);
        struct attempts later = test->attempts;
        /* A try that crashed has one test, named after the program. */
        if (test == *entry) {
            array_push(arena, &result->tests, test);
            if (result->state == CELL_PASSED)
                test_add_attempt(arena, test, (struct attempt){OUTCOME_PASSED});
        } else {
            test->attempts = (*entry)->attempts;
            array_each (attempt, &later)
                test_add_attempt(arena, test, *attempt);
        }
        test->status =
            test->status == TEST_FAILED && test != *entry ? TEST_FAILED : test_conclude(test);
    }
    finish(&reading);
    result->job.seconds += earlier->job.seconds;
}
