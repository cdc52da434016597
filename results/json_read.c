#include <math.h>

#include "base/data/json.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "results/formats.h"
#include "results/json.h"

enum { LARGEST_COUNT = 1000000000 };

double format_seconds(double seconds)
{
    return fmin(fmax(seconds, 0), 365.0 * SECONDS_PER_DAY);
}

const char *result_json_get_text(struct arena *arena, const struct value *map, const char *key)
{
    const char *text = value_get_text(map, key, "");
    return *text ? arena_string(arena, text) : NULL;
}

const struct value *result_json_get_map(struct arena *arena, const struct value *map,
                                        const char *key)
{
    const struct value *value = value_get(map, key);
    return value && value->type == VALUE_MAP ? json_duplicate(arena, value) : NULL;
}

size_t result_json_get_count(const struct value *map, const char *key)
{
    return (size_t)fmin(fmax(value_get_number(map, key, 0), 0), LARGEST_COUNT);
}

/* The index of the word at `key`, or `fallback` for one that this release does not know. */
static int get_word(const struct value *map, const char *key, const char *const *words,
                    int fallback)
{
    int index = text_index(value_get_text(map, key, ""), words);
    return index < 0 ? fallback : index;
}

bool result_json_get_start(struct arena *arena, const struct value *map, const char *path,
                           struct cell_result *result, struct error *error)
{
    struct position at = {.file = path};
    const struct value *cell = value_get(map, "cell");
    const struct value *run = value_get(map, "run");
    const struct value *format = value_get(map, "format");
    if (!format || !cell) {
        error_at(error, at, "this is not a result of gridci's, which has 'format' and 'cell'");
        error->cause = FORMAT_UNRELATED;
        return false;
    }
    if (format->type != VALUE_NUMBER)
        return error_at(error, at, "its 'format' must be a number, without quotes");
    if (format->number != RESULT_FORMAT)
        return error_at(error, at, "its format is %s, and this gridci reads format %d",
                        value_describe(arena, format), RESULT_FORMAT);
    if (!(result->name = result_json_get_text(arena, cell, "name")))
        return error_at(error, at, "its 'cell' has no 'name'");

    result->started = timestamp_parse(value_get_text(map, "started", "")) ?: result->started;
    result->shard = result_json_get_text(arena, cell, "shard");
    result->matrix = result_json_get_map(arena, cell, "matrix");
    result->partial = value_get_flag(map, "partial");
    result->optional = value_get_flag(map, "optional");
    result->seed = (int)result_json_get_count(map, "seed");
    result->options = value_get_strings(arena, map, "options");
    result->job.runner = result_json_get_text(arena, map, "runner");
    result->job.attempt = (int)result_json_get_count(run, "attempt");
    result->origin = (struct run_origin){
        .key = result_json_get_text(arena, run, "id"),
        .branch = result_json_get_text(arena, run, "branch"),
        .commit = result_json_get_text(arena, map, "commit"),
        .url = result_json_get_text(arena, run, "url"),
    };
    return true;
}

struct attempt result_json_get_attempt(struct arena *arena, const struct value *map)
{
    struct attempt attempt = {
        .outcome = get_word(map, "outcome", outcome_names, OUTCOME_FAILED),
        .seconds = format_seconds(value_get_number(map, "seconds", 0)),
        .message = result_json_get_text(arena, map, "message"),
        .log = result_json_get_text(arena, map, "log"),
        .excused = get_word(map, "excused", excuse_names, EXCUSE_NONE),
        .is_sample = value_get_flag(map, "sample"),
    };
    array_each (device, value_get_items(map, "devices"))
        if ((*device)->number >= 0 && (*device)->number < MOST_DEVICES)
            attempt.devices |= (device_set)1 << (int)(*device)->number;
    if (value_get(map, "after")) {
        struct predecessors *predecessors = arena_new(arena, struct predecessors);
        predecessors->latest = value_get_strings(arena, map, "after");
        predecessors->sequence = result_json_get_text(arena, map, "sequence");
        attempt.predecessors = predecessors;
    }
    return attempt;
}

bool result_json_get_metric(struct arena *arena, const struct value *map, struct metric *metric)
{
    *metric = (struct metric){
        .name = result_json_get_text(arena, map, "name"),
        .unit = result_json_get_text(arena, map, "unit") ?: "",
        .value = value_get_number(map, "value", NAN),
        .spread = value_get_number(map, "spread", NAN),
        .higher_is_better = text_equal(value_get_text(map, "better", ""), "higher"),
    };
    return metric->name && isfinite(metric->value);
}

struct test_details result_json_get_details(struct arena *arena, const struct value *map)
{
    struct test_details details = {
        .file = result_json_get_text(arena, map, "file"),
        .line = (int)result_json_get_count(map, "line"),
        .expected_failure = value_get_flag(map, "expected-failure"),
        .properties = result_json_get_map(arena, map, "properties"),
    };
    array_each (entry, value_get_items(map, "metrics")) {
        struct metric metric;
        if (result_json_get_metric(arena, *entry, &metric))
            array_push(arena, &details.metrics, metric);
    }
    return details;
}

struct problem result_json_get_problem(struct arena *arena, const struct value *map)
{
    return (struct problem){
        .blame = get_word(map, "blame", blame_names, BLAME_CODE),
        .message = result_json_get_text(arena, map, "message"),
        .log = result_json_get_text(arena, map, "log"),
        .is_usage_error = value_get_flag(map, "wrong-call"),
    };
}

const struct value *result_json_get_comparison(struct arena *arena, const struct value *map)
{
    if (!value_get(map, "against") || !value_get(map, "comparison"))
        return NULL;
    struct value *keys = value_map(arena);
    value_put(arena, keys, "against", value_get(map, "against"));
    value_put(arena, keys, "comparison", value_get(map, "comparison"));
    return json_duplicate(arena, keys);
}

static void read_step(struct arena *arena, const struct value *map, struct cell_result *result)
{
    struct step_result step = {result_json_get_text(arena, map, "phase") ?: "",
                               result_json_get_text(arena, map, "name") ?: ""};
    array_each (attempt, value_get_items(map, "attempts"))
        array_push(arena, &step.attempts, result_json_get_attempt(arena, *attempt));
    array_push(arena, &result->steps, step);
}

static bool read_test(struct arena *arena, const struct value *map, struct position at,
                      struct cell_result *result, struct error *error)
{
    const char *word = value_get_text(map, "status", "");
    int status = text_index(word, test_status_names);
    struct test *test = arena_new(arena, struct test);
    if (!(test->id = result_json_get_text(arena, map, "id")))
        return error_at(error, at, "entry %zu of 'tests' has no 'id'", result->tests.count + 1);
    if (status < 0)
        return error_choice(error, at, "status", word, test_status_names);
    test->status = (enum test_status)status;
    test->quarantined = value_get_flag(map, "quarantined");
    test->details = result_json_get_details(arena, map);
    array_each (attempt, value_get_items(map, "attempts"))
        test_add_attempt(arena, test, result_json_get_attempt(arena, *attempt));
    array_push(arena, &result->tests, test);
    tally_count(&result->tally, test, 1);
    return true;
}

bool format_read_result(struct arena *arena, const struct buffer *text, const char *path,
                        struct cell_result *result, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct position at = {.file = path};
    const struct value *root = json_parse(&scratch, buffer_text(text), text->length, at, error);
    if (!root || !result_json_get_start(arena, root, path, result, error))
        return false;
    const char *const verdicts[] = {cell_state_names[CELL_PASSED], cell_state_names[CELL_FAILED],
                                    cell_state_names[CELL_MACHINE],
                                    cell_state_names[CELL_INTERRUPTED], NULL};
    const char *word = value_get_text(root, "verdict", "");
    const struct value *tests = value_get(root, "tests");
    if (text_index(word, verdicts) < 0)
        return error_choice(error, at, "verdict", word, verdicts);
    if (!tests || tests->type != VALUE_LIST)
        return error_at(error, at, "a result needs a list 'tests'");

    result->state = (enum cell_state)text_index(word, cell_state_names);
    result->job.seconds = format_seconds(value_get_number(root, "seconds", 0));
    result->signal = (int)result_json_get_count(root, "signal");
    result->elsewhere = result_json_get_count(root, "elsewhere");
    result->untested = value_get_flag(root, "untested");
    result->versions = result_json_get_map(arena, root, "versions");
    result->notes = value_get_strings(arena, root, "notes");
    result->comparison = result_json_get_comparison(arena, root);
    cell_result_set_health(result, result_json_get_map(arena, root, "health"));
    array_each (step, value_get_items(root, "steps"))
        read_step(arena, *step, result);
    array_each (problem, value_get_items(root, "problems"))
        array_push(arena, &result->problems, result_json_get_problem(arena, *problem));
    array_each (test, &tests->items)
        if (!read_test(arena, *test, at, result, error))
            return false;
    return true;
}
