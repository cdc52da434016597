/* The exit status of a cell and of a whole run. */
#include <stdlib.h>

#include "base/text.h"
#include "results/run.h"

enum status outside_job_status(const struct outside_job *job)
{
    static const char *const harmless[] = {"success", "skipped", "neutral", NULL};
    static const char *const cut_short[] = {"cancelled", "stale", "unfinished", "machine", NULL};
    if (text_index(job->conclusion, harmless) >= 0)
        return STATUS_PASSED;
    return text_index(job->conclusion, cut_short) >= 0 ? STATUS_MACHINE : STATUS_FAILED;
}

static bool counts(const struct cell_result *result)
{
    return !result->superseded && result->state != CELL_NOT_RUN;
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static size_t count_distinct(struct strings *ids)
{
    size_t distinct = 0;
    if (ids->count)
        qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    for (size_t i = 0; i < ids->count; i++)
        distinct += !i || !text_equal(ids->items[i - 1], ids->items[i]);
    return distinct;
}

/* Checks the shards of `one`'s cell together, since each alone may have passed. */
static struct problem check_shards(struct arena *arena, const struct matrix_run *run,
                                   const struct cell_result *one)
{
    SCOPED_ARENA(scratch);
    struct strings ids = {0};
    size_t present = 0, expected = cell_result_shards(one);
    bool tested = false, whole = true;
    array_each (result, &run->results) {
        if (!counts(*result) || !cell_results_are_of_one_cell(*result, one))
            continue;
        present += cell_result_shards(*result) == expected;
        whole = whole && (*result)->state == CELL_PASSED;
        tested = tested || !(*result)->untested;
        array_each (test, &(*result)->tests)
            array_push(&scratch, &ids, (*test)->id);
    }
    size_t listed = one->tests.count + one->elsewhere;
    if (present < expected && !run->planned)
        return (struct problem){BLAME_MACHINE,
                                arena_format(arena, "%s: %zu of its %zu shards left no result",
                                             one->name, expected - present, expected)};
    if (present < expected || !whole)
        return (struct problem){0};
    if (one->elsewhere && count_distinct(&ids) < listed)
        return (struct problem){
            BLAME_MACHINE,
            arena_format(arena, "%s: some tests ran in no shard; give every shard the same timings",
                         one->name)};
    if (!tested && !one->partial)
        return (struct problem){BLAME_CODE,
                                arena_format(arena, "%s: no test ran in any shard", one->name)};
    return (struct problem){0};
}

static bool skipped_everything(const struct matrix_run *run)
{
    array_each (job, &run->jobs)
        if (!text_equal(job->conclusion, "skipped"))
            return false;
    return run->jobs.count && !run->results.count && !run->empty_on_purpose;
}

struct problem matrix_run_problem(struct arena *arena, const struct matrix_run *run)
{
    if (skipped_everything(run))
        return (struct problem){BLAME_MACHINE, "every job was skipped"};
    bool any = false, tested = false;
    const struct cell_result *checked = NULL;
    array_each (entry, &run->results) {
        const struct cell_result *result = *entry;
        if (!counts(result))
            continue;
        any = true;
        tested = tested || !result->untested;
        if (!cell_result_shards(result) || result->optional ||
            (checked && cell_results_are_of_one_cell(checked, result)))
            continue;
        checked = result;
        struct problem problem = check_shards(arena, run, result);
        if (problem.message)
            return problem;
    }
    return (struct problem){BLAME_CODE, any && !tested ? "no test ran in any cell" : NULL};
}

static enum status worse(enum status a, enum status b)
{
    static const int ranks[] = {
        [STATUS_PASSED] = 0, [STATUS_MACHINE] = 1, [STATUS_FAILED] = 2, [STATUS_USAGE] = 3};
    return ranks[a] > ranks[b] ? a : b;
}

enum status cell_result_status(const struct cell_result *result)
{
    array_each (problem, &result->problems)
        if (problem->is_usage_error && result->state == CELL_FAILED)
            return STATUS_USAGE;
    if (result->state == CELL_FAILED)
        return STATUS_FAILED;
    return result->state == CELL_PASSED ? STATUS_PASSED : STATUS_MACHINE;
}

enum status matrix_run_status(const struct matrix_run *run)
{
    SCOPED_ARENA(scratch);
    bool ran = run->empty_on_purpose || (run->jobs.count && !run->results.count);
    enum status status = STATUS_PASSED;
    array_each (job, &run->jobs)
        status = worse(status, outside_job_status(job));
    array_each (result, &run->results) {
        ran = ran || counts(*result);
        if (counts(*result) && !(*result)->optional)
            status = worse(status, cell_result_status(*result));
    }
    struct problem problem = matrix_run_problem(&scratch, run);
    if (problem.message)
        status = worse(status, problem.blame == BLAME_CODE ? STATUS_FAILED : STATUS_MACHINE);
    return ran ? status : worse(status, STATUS_MACHINE);
}
