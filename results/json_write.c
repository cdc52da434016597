#include <math.h>

#include "base/data/json.h"
#include "base/timestamp.h"
#include "results/json.h"
#include "results/rate.h"

double result_json_seconds(double seconds)
{
    return round(seconds * 1e6) / 1e6;
}

static struct value *append_map(struct arena *arena, struct value *list)
{
    struct value *map = value_map(arena);
    value_append(arena, list, map);
    return map;
}

void result_json_put_start(struct arena *arena, struct value *map, const struct cell_result *result)
{
    struct value *cell = value_map(arena);
    value_put_text(arena, cell, "name", result->name);
    value_put(arena, cell, "matrix", result->matrix ?: value_map(arena));
    value_put_text(arena, cell, "shard", result->shard);

    struct value *run = value_map(arena);
    value_put_text(arena, run, "id", result->origin.key);
    value_put_number(arena, run, "attempt", result->job.attempt);
    value_put_text(arena, run, "branch", result->origin.branch);
    value_put_text(arena, run, "url", result->origin.url);

    value_put_number(arena, map, "format", RESULT_FORMAT);
    value_put(arena, map, "cell", cell);
    value_put_text(arena, map, "started", timestamp_text(arena, result->started));
    value_put(arena, map, "commit", value_string(arena, result->origin.commit));
    value_put_text(arena, map, "runner", result->job.runner);
    if (result->origin.key)
        value_put(arena, map, "run", run);
    value_put_flag(arena, map, "partial", result->partial);
    value_put_flag(arena, map, "optional", result->optional);
    if (result->seed)
        value_put_number(arena, map, "seed", result->seed);
    if (result->options.count)
        value_put(arena, map, "options", value_from_strings(arena, &result->options));
}

void result_json_put_predecessors(struct arena *arena, struct value *map,
                                  const struct predecessors *predecessors)
{
    value_put(arena, map, "after", value_from_strings(arena, &predecessors->latest));
    value_put_text(arena, map, "sequence", predecessors->sequence);
}

void result_json_put_attempt(struct arena *arena, struct value *map, const struct attempt *attempt)
{
    value_put_text(arena, map, "outcome", outcome_names[attempt->outcome]);
    value_put_number(arena, map, "seconds", result_json_seconds(attempt->seconds));
    value_put_text(arena, map, "message", attempt->message);
    value_put_text(arena, map, "log", attempt->log);
    value_put_flag(arena, map, "sample", attempt->is_sample);
    if (attempt->outcome == OUTCOME_PASSED)
        return;

    struct value *devices = value_list(arena);
    for (int device = 0; device < MOST_DEVICES; device++)
        if (attempt->devices >> device & 1)
            value_append(arena, devices, value_number(arena, device));
    if (attempt->devices)
        value_put(arena, map, "devices", devices);
    if (attempt->excused)
        value_put_text(arena, map, "excused", excuse_names[attempt->excused]);
    if (attempt->predecessors)
        result_json_put_predecessors(arena, map, attempt->predecessors);
}

void result_json_put_details(struct arena *arena, struct value *map,
                             const struct test_details *details)
{
    if (details->file) {
        value_put_text(arena, map, "file", details->file);
        value_put_number(arena, map, "line", details->line);
    }
    value_put_flag(arena, map, "expected-failure", details->expected_failure);
    if (details->properties)
        value_put(arena, map, "properties", details->properties);
    if (!details->metrics.count)
        return;
    struct value *metrics = value_list(arena);
    array_each (metric, &details->metrics) {
        struct value *entry = append_map(arena, metrics);
        value_put_text(arena, entry, "name", metric->name);
        value_put_number(arena, entry, "value", metric->value);
        value_put_text(arena, entry, "unit", metric->unit);
        value_put_text(arena, entry, "better", metric->higher_is_better ? "higher" : "lower");
        if (!isnan(metric->spread))
            value_put_number(arena, entry, "spread", metric->spread);
    }
    value_put(arena, map, "metrics", metrics);
}

void result_json_put_problem(struct arena *arena, struct value *map, const struct problem *problem)
{
    value_put_text(arena, map, "blame", blame_names[problem->blame]);
    value_put_text(arena, map, "message", problem->message);
    value_put_text(arena, map, "log", problem->log);
    value_put_flag(arena, map, "wrong-call", problem->is_usage_error);
}

static void put_attempts(struct arena *arena, struct value *map, const struct attempts *attempts)
{
    struct value *list = value_list(arena);
    array_each (attempt, attempts)
        result_json_put_attempt(arena, append_map(arena, list), attempt);
    value_put(arena, map, "attempts", list);
}

/* All but the tests. */
static struct value *summary(struct arena *arena, const struct cell_result *result)
{
    struct value *steps = value_list(arena);
    array_each (step, &result->steps) {
        struct value *map = append_map(arena, steps);
        value_put_text(arena, map, "phase", step->phase);
        value_put_text(arena, map, "name", step->name);
        put_attempts(arena, map, &step->attempts);
    }
    struct value *problems = value_list(arena);
    array_each (problem, &result->problems)
        result_json_put_problem(arena, append_map(arena, problems), problem);

    struct value *map = value_map(arena);
    result_json_put_start(arena, map, result);
    value_put_number(arena, map, "seconds", result_json_seconds(result->job.seconds));
    value_put_text(arena, map, "verdict", cell_state_names[result->state]);
    if (result->signal)
        value_put_number(arena, map, "signal", result->signal);
    if (result->elsewhere)
        value_put_number(arena, map, "elsewhere", (double)result->elsewhere);
    value_put_flag(arena, map, "untested", result->untested);
    value_put(arena, map, "versions", result->versions ?: value_map(arena));
    value_put(arena, map, "health", result->health ?: &value_null);
    value_put(arena, map, "steps", steps);
    value_put(arena, map, "problems", problems);
    value_put(arena, map, "notes", value_from_strings(arena, &result->notes));
    value_put_all(arena, map, result->comparison ?: &value_null);
    return map;
}

static void put_failure_rate(struct arena *arena, struct value *test, struct failure_rate rate)
{
    if (!rate.runs)
        return;
    struct value *map = value_map(arena);
    value_put_number(arena, map, "failures", (double)rate.failures);
    value_put_number(arena, map, "runs", (double)rate.runs);
    value_put_number(arena, map, "low", rate.low);
    value_put_number(arena, map, "high", rate.high);
    value_put(arena, test, "failure-rate", map);
}

static const struct value *describe_test(struct arena *arena, const struct test *test)
{
    struct value *map = value_map(arena);
    struct test_details details = test->details;
    details.file = test_last_failure(test) ? details.file : NULL;
    value_put_text(arena, map, "id", test->id);
    value_put_text(arena, map, "status", test_status_names[test->status]);
    put_attempts(arena, map, &test->attempts);
    value_put_flag(arena, map, "quarantined", test->quarantined);
    result_json_put_details(arena, map, &details);
    put_failure_rate(arena, map, failure_rate_of(test));
    return map;
}

/* A test to a line, made one at a time: as a single tree they would be most of gridci's memory. */
void result_json_write(const struct cell_result *result, FILE *stream)
{
    SCOPED_ARENA(scratch);
    const struct value *head = summary(&scratch, result);
    fputc('{', stream);
    array_each (member, &head->members)
        fprintf(stream, "\"%s\": %s,\n ", member->key, json_text(&scratch, member->value));

    fputs("\"tests\": [", stream);
    array_each (test, &result->tests) {
        SCOPED_ARENA(arena);
        fprintf(stream, "%s\n  %s", test == result->tests.items ? "" : ",",
                json_text(&arena, describe_test(&arena, *test)));
    }
    fputs("\n ]}\n", stream);
}
