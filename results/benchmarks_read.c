/* A benchmark tool's file as a cell, in which each benchmark is a test. */
#include "base/timestamp.h"
#include "results/formats.h"
#include "results/metrics/benchmarks.h"

static void add_test(struct arena *arena, const struct benchmark *benchmark,
                     struct cell_result *result)
{
    struct test *test = arena_new(arena, struct test);
    *test = (struct test){benchmark->name, .details.metrics = benchmark->metrics};
    test_add_attempt(arena, test,
                     (struct attempt){benchmark->error     ? OUTCOME_FAILED
                                      : benchmark->skipped ? OUTCOME_SKIPPED
                                                           : OUTCOME_PASSED,
                                      .message = benchmark->error ?: benchmark->skipped});
    test->status = test_conclude(test);
    array_push(arena, &result->tests, test);
    tally_count(&result->tally, test, 1);
}

bool format_read_benchmarks(struct arena *arena, const struct buffer *text, const char *path,
                            struct cell_result *result, struct error *error)
{
    struct benchmarks benchmarks = {0};
    if (!benchmarks_read(arena, buffer_text(text), path, &benchmarks, &(struct strings){0}, error))
        return false;
    if (!benchmarks.tool) {
        error_at(error, (struct position){.file = path},
                 "this is not a file of Google Benchmark, nvbench or pytest-benchmark");
        error->cause = FORMAT_UNRELATED;
        return false;
    }
    array_each (benchmark, &benchmarks.list)
        add_test(arena, benchmark, result);
    if (!result->tests.count)
        array_push(arena, &result->problems, {BLAME_CODE, "no test ran"});

    struct value *versions = value_map(arena);
    value_put_text(arena, versions, benchmarks.tool, benchmarks.version);
    result->versions = versions;
    result->started = timestamp_parse(benchmarks.date ?: "") ?: result->started;
    result->origin.commit = benchmarks.commit;
    result->job.runner = benchmarks.host;
    result->device = benchmarks.device;
    result->foreign = true;
    result->state = cell_result_decide(result);
    result->untested = result->state == CELL_PASSED && !tally_has_tested(&result->tally);
    return true;
}
