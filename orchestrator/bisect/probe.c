#include "orchestrator/bisect/probe.h"

#include <stdlib.h>

#include "base/data/json.h"
#include "base/text.h"
#include "results/json.h"

static const char *const state_names[] = {"pending", "ended", "faulted", NULL};

static const char *keep(struct arena *arena, const char *text)
{
    return text ? arena_string(arena, text) : NULL;
}

static int compare_tests(const void *a, const void *b)
{
    return strcmp(((const struct probe_test *)a)->id, ((const struct probe_test *)b)->id);
}

const struct probe_test *probe_find_test(const struct probe *probe, const char *id)
{
    return probe->tests.count
               ? bsearch(&(struct probe_test){id}, probe->tests.items, probe->tests.count,
                         sizeof *probe->tests.items, compare_tests)
               : NULL;
}

const char *probe_test_failure(struct arena *arena, const struct probe_test *test)
{
    return arena_format(arena, "%s: %s", test->id, test->message ?: "failed");
}

/*
 * These two go by the message, since on a runner each commit's own version of gridci writes the
 * result. A failure takes no time if it was known before the test could start.
 */
static bool was_unstarted(const struct attempt *failure)
{
    return failure->seconds == 0 || strstr(attempt_reason(failure), " does not compile");
}

/* 125 asks `git bisect run` to skip. The other two are the shell's for what it cannot start. */
static bool could_not_run(const struct attempt *failure)
{
    static const char *const reasons[] = {"exit status 125", "exit status 126", "exit status 127",
                                          NULL};
    const char *reason = attempt_reason(failure);
    return text_index(reason, reasons) >= 0 || text_starts_with(reason, "cannot run ");
}

static void take_test(struct arena *arena, struct probe *probe, const struct test *test)
{
    struct probe_test taken = {0};
    array_each (attempt, &test->attempts) {
        taken.counts.passes += attempt->outcome == OUTCOME_PASSED;
        if (!attempt_counts_against(attempt))
            continue;
        taken.counts.failures++;
        taken.message = attempt_reason(attempt);
        taken.unstarted = (test->attempts.count == 1 && was_unstarted(attempt)) ||
                          (could_not_run(attempt) && !taken.counts.passes);
    }
    if (!counts_total(taken.counts))
        return;
    taken.id = keep(arena, test->id);
    taken.message = keep(arena, taken.message);
    probe->seconds += test_seconds(test);
    array_push(arena, &probe->tests, taken);
}

/* A step that fails again on the next machine is the commit's fault, whatever its `blame`. */
static bool failed_in_set_up(const struct cell_result *result)
{
    array_each (step, &result->steps)
        if (step->attempts.count && !text_equal(step->phase, "check") &&
            outcome_is_failure(step->attempts.items[step->attempts.count - 1].outcome))
            return true;
    return false;
}

static void take_result(struct arena *arena, struct probe *probe, const struct cell_result *result)
{
    array_each (test, &result->tests)
        take_test(arena, probe, *test);
    array_each (entry, value_get_items(result->comparison, "against"))
        array_push(arena, &probe->against, json_duplicate(arena, *entry));
    const char *problem =
        result->problems.count ? result->problems.items[0].message : result->reason;
    if (cell_result_status(result) == STATUS_MACHINE && !failed_in_set_up(result)) {
        probe->state = PROBE_FAULTED;
        probe->problem = keep(arena, problem ?: "there is no result");
    }
    probe->problem = probe->problem ?: keep(arena, problem);
    if (!result->versions)
        return;
    probe->runner = keep(arena, result->job.runner);
    probe->device = keep(arena, result->device);
    probe->versions = json_duplicate(arena, result->versions);
    probe->matrix = result->matrix ? json_duplicate(arena, result->matrix) : NULL;
}

void probe_take_run(struct arena *arena, struct probe *probe, const struct matrix_run *run)
{
    probe->state = PROBE_ENDED;
    array_each (result, &run->results)
        if (!(*result)->superseded)
            take_result(arena, probe, *result);
    if (probe->tests.count)
        qsort(probe->tests.items, probe->tests.count, sizeof *probe->tests.items, compare_tests);
    array_each (job, &run->jobs) {
        if (run->results.count || probe->problem || outside_job_status(job) == STATUS_PASSED)
            continue;
        probe->problem =
            arena_format(arena, "the job '%s' ended as %s", job->name, job->conclusion);
        probe->state = outside_job_status(job) == STATUS_MACHINE ? PROBE_FAULTED : PROBE_ENDED;
    }
}

struct value *probe_to_value(struct arena *arena, const struct probe *probe)
{
    struct value *tests = value_list(arena), *against = value_list(arena);
    against->items = probe->against;
    array_each (test, &probe->tests) {
        struct value *map = value_map(arena);
        value_put_text(arena, map, "id", test->id);
        value_put_number(arena, map, "passes", test->counts.passes);
        value_put_number(arena, map, "failures", test->counts.failures);
        value_put_text(arena, map, "message", test->message);
        value_put_flag(arena, map, "unstarted", test->unstarted);
        value_append(arena, tests, map);
    }
    struct value *map = value_map(arena);
    value_put_text(arena, map, "commit", probe->commit);
    value_put_number(arena, map, "round", probe->round);
    value_put_number(arena, map, "attempts", probe->attempts);
    value_put_number(arena, map, "seed", probe->seed);
    value_put_text(arena, map, "only-test", probe->only_test);
    value_put_number(arena, map, "threshold", probe->threshold);
    value_put_text(arena, map, "state", state_names[probe->state]);
    value_put_text(arena, map, "problem", probe->problem);
    value_put(arena, map, "tests", tests);
    value_put(arena, map, "against", against);
    value_put_text(arena, map, "foreign-file", probe->foreign_file);
    value_put_number(arena, map, "seconds", probe->seconds);
    value_put_text(arena, map, "results", probe->results);
    value_put_text(arena, map, "runner", probe->runner);
    value_put_text(arena, map, "device", probe->device);
    value_put(arena, map, "versions", probe->versions ?: &value_null);
    value_put(arena, map, "matrix", probe->matrix ?: &value_null);
    return map;
}

static int get_count(const struct value *map, const char *key)
{
    return (int)(result_json_get_count(map, key) % (LARGEST_SEED + 1));
}

struct probe *probe_from_value(struct arena *arena, const struct value *map)
{
    int state = text_index(value_get_text(map, "state", ""), state_names);
    struct probe *probe = arena_new(arena, struct probe);
    *probe = (struct probe){
        .commit = value_get_text(map, "commit", ""),
        .round = get_count(map, "round"),
        .attempts = get_count(map, "attempts") ?: 1,
        .seed = get_count(map, "seed") ?: 1,
        .only_test = value_get_text(map, "only-test", NULL),
        .threshold = value_get_number(map, "threshold", 0),
        .state = state < 0 ? PROBE_FAULTED : (enum probe_state)state,
        .problem = value_get_text(map, "problem", NULL),
        .against = *value_get_items(map, "against"),
        .foreign_file = value_get_text(map, "foreign-file", NULL),
        .seconds = value_get_number(map, "seconds", 0),
        .results = value_get_text(map, "results", NULL),
        .runner = value_get_text(map, "runner", NULL),
        .device = value_get_text(map, "device", NULL),
        .versions = result_json_get_map(arena, map, "versions"),
        .matrix = result_json_get_map(arena, map, "matrix"),
    };
    array_each (test, value_get_items(map, "tests"))
        array_push(arena, &probe->tests,
                   {value_get_text(*test, "id", ""),
                    {get_count(*test, "passes"), get_count(*test, "failures")},
                    value_get_text(*test, "message", NULL),
                    value_get_flag(*test, "unstarted")});
    return probe;
}
