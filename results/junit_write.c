#include "base/data/xml.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "results/junit.h"
#include "results/log.h"

/* For the logs of a cell in its own file, and in one that it shares with the others. */
enum { OWN_BUDGET = 8 << 20, SHARED_BUDGET = 512 << 10 };

/* What becomes one <testsuite>. */
struct section {
    const char *name;
    const struct cell_result *result; /* NULL for the jobs outside the matrix */
    size_t log_size;
    bool whole_ids;
    struct tests tests;
    struct problems problems; /* so that a tool which reads only this takes no red cell for green */
};
struct sections ARRAY_OF(struct section);

struct counts {
    size_t tests, failures, errors, skipped;
    double seconds;
};

static void write_attribute(FILE *stream, const char *name, const char *value)
{
    SCOPED_BUFFER(escaped);
    xml_add_attribute(&escaped, name, value);
    fputs(buffer_text(&escaped), stream);
}

/* The log of a <failure> or <error> is its text; that of a rerun goes in <system-out>. */
static void write_failure(FILE *stream, const struct section *section, const char *tag,
                          const char *type, const char *message, const char *log)
{
    SCOPED_BUFFER(text);
    SCOPED_BUFFER(escaped);
    log_read(section->result, log, section->log_size, &text);
    xml_add_text(&escaped, buffer_text(&text), text.length);
    bool rerun = text_ends_with(tag, "Failure");
    fprintf(stream, "\n      <%s", tag);
    write_attribute(stream, "type", type);
    write_attribute(stream, "message", message);
    fprintf(stream, rerun ? "><system-out>%s</system-out></%s>" : ">%s</%s>", buffer_text(&escaped),
            tag);
}

static double seconds_of(const struct test *test)
{
    double seconds = 0;
    array_each (attempt, &test->attempts)
        seconds += attempt->seconds;
    return seconds;
}

/* JUnit has no other way to say that a test does not count. NULL if it does. */
static const char *skip_reason(const struct test *test)
{
    if (test->status == TEST_FAILED && test->quarantined)
        return "failed in quarantine";
    if (test->status != TEST_SKIPPED)
        return test->status == TEST_NOT_RUN ? "not run" : NULL;
    return test->attempts.count ? attempt_reason(test_last_attempt(test)) : "skipped";
}

static void open_case(FILE *stream, const struct section *section, const char *name, double seconds)
{
    fputs("    <testcase", stream);
    write_attribute(stream, "classname", section->name);
    write_attribute(stream, "name", name);
    fprintf(stream, " time=\"%.6f\">", seconds);
}

static void write_properties(FILE *stream, const struct value *properties)
{
    fputs("<properties>", stream);
    array_each (property, &properties->members) {
        fputs("<property", stream);
        write_attribute(stream, "name", property->key);
        write_attribute(stream, "value", property->value->text);
        fputs("/>", stream);
    }
    fputs("</properties>", stream);
}

static void write_test(FILE *stream, const struct section *section, const struct test *test)
{
    open_case(stream, section, section->whole_ids ? test->id : test_name(test), seconds_of(test));
    if (test->details.properties)
        write_properties(stream, test->details.properties);
    const char *why_skipped = skip_reason(test);
    if (why_skipped) {
        fputs("\n      <skipped", stream);
        write_attribute(stream, "message", why_skipped);
        fputs("/>", stream);
    }
    const char *tag = test->status == TEST_FLAKY ? "flakyFailure" : "rerunFailure";
    bool lacks_failure = test->status == TEST_FAILED && !why_skipped;
    array_each (attempt, &test->attempts) {
        if (!attempt_counts_against(attempt) || test->status == TEST_PASSED)
            continue;
        write_failure(stream, section, lacks_failure ? "failure" : tag,
                      outcome_names[attempt->outcome], attempt->message, attempt->log);
        lacks_failure = false;
    }
    if (lacks_failure)
        write_failure(stream, section, "failure", outcome_names[OUTCOME_FAILED], NULL, NULL);
    fputs(test->status == TEST_PASSED ? "</testcase>\n" : "\n    </testcase>\n", stream);
}

static void count_section(const struct section *section, struct counts *counts)
{
    counts->tests += section->tests.count + section->problems.count;
    counts->errors += section->problems.count;
    array_each (test, &section->tests) {
        counts->skipped += skip_reason(*test) != NULL;
        counts->failures += (*test)->status == TEST_FAILED && !(*test)->quarantined;
        counts->seconds += seconds_of(*test);
    }
}

static void write_counts(FILE *stream, const char *name, const struct counts *counts)
{
    write_attribute(stream, "name", name);
    fprintf(stream,
            " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.6f\">\n",
            counts->tests, counts->failures, counts->errors, counts->skipped, counts->seconds);
}

static void write_section(FILE *stream, const struct section *section)
{
    struct counts counts = {0};
    count_section(section, &counts);
    if (!counts.tests)
        return;
    fputs("  <testsuite", stream);
    write_counts(stream, section->name, &counts);
    array_each (test, &section->tests)
        write_test(stream, section, *test);
    array_each (problem, &section->problems) {
        open_case(stream, section, problem->message ?: "problem", 0);
        write_failure(stream, section, "error", blame_names[problem->blame], problem->message,
                      problem->log);
        fputs("\n    </testcase>\n", stream);
    }
    fputs("  </testsuite>\n", stream);
}

/* `cell` is NULL for a whole run. */
static void write_document(FILE *stream, const struct cell_result *cell,
                           const struct sections *sections)
{
    SCOPED_ARENA(scratch);
    struct counts total = {0};
    array_each (section, sections)
        count_section(section, &total);
    total.seconds = cell ? cell->job.seconds : total.seconds;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", stream);
    write_attribute(stream, "timestamp", cell ? timestamp_text(&scratch, cell->started) : NULL);
    write_counts(stream, cell ? cell_result_title(&scratch, cell) : "gridci", &total);
    array_each (section, sections)
        write_section(stream, section);
    fputs("</testsuites>\n", stream);
}

void junit_write_cell(const struct cell_result *result, FILE *stream)
{
    SCOPED_ARENA(scratch);
    struct sections sections = {0};
    size_t log_size = log_share(result, OWN_BUDGET);
    array_each (test, &result->tests) {
        const char *suite = (*test)->suite ?: result->name;
        if (!sections.count || !text_equal(sections.items[sections.count - 1].name, suite))
            array_push(&scratch, &sections, {suite, result, log_size});
        array_push(&scratch, &sections.items[sections.count - 1].tests, *test);
    }
    array_push(&scratch, &sections, {"gridci", result, log_size, .problems = result->problems});
    write_document(stream, result, &sections);
}

static struct section section_of_cell(struct arena *arena, const struct cell_result *result)
{
    struct section section = {cell_result_title(arena, result),
                              result,
                              log_share(result, SHARED_BUDGET),
                              true,
                              result->tests,
                              result->problems};
    bool failed = result->state == CELL_FAILED;
    bool explained = result->problems.count ||
                     (failed && result->tally.of[TEST_FAILED] > result->tally.quarantined);
    if (result->state != CELL_PASSED && !explained)
        array_push(arena, &section.problems,
                   {failed ? BLAME_CODE : BLAME_MACHINE,
                    result->reason ?: cell_state_names[result->state]});
    return section;
}

void junit_write_run(const struct matrix_run *run, FILE *stream)
{
    SCOPED_ARENA(scratch);
    struct sections sections = {0};
    array_each (result, &run->results)
        if (!(*result)->superseded && (*result)->state != CELL_NOT_RUN)
            array_push(&scratch, &sections, section_of_cell(&scratch, *result));
    struct section others = {"other jobs"};
    array_each (job, &run->jobs)
        if (outside_job_status(job) != STATUS_PASSED)
            array_push(&scratch, &others.problems,
                       {outside_job_status(job) == STATUS_FAILED ? BLAME_CODE : BLAME_MACHINE,
                        arena_format(&scratch, "%s: %s", job->name, job->conclusion)});
    array_push(&scratch, &sections, others);
    write_document(stream, NULL, &sections);
}
