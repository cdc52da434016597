#include "results/cell.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"

const char *const outcome_names[] = {
    [OUTCOME_PASSED] = "passed",
    [OUTCOME_SKIPPED] = "skipped",
    [OUTCOME_FAILED] = "failed",
    [OUTCOME_TIMEOUT] = "timeout",
    [OUTCOME_CRASHED] = "crashed",
    [OUTCOME_DEVICE_FAULT] = "device-fault",
    [OUTCOME_OUT_OF_MEMORY] = "out-of-memory",
    [OUTCOME_MACHINE] = "machine",
    [OUTCOME_INTERRUPTED] = "interrupted",
    NULL,
};

const char *const excuse_names[] = {
    [EXCUSE_NONE] = "",         [EXCUSE_CROWDED] = "crowded",
    [EXCUSE_KILLED] = "killed", [EXCUSE_SHARED] = "shared",
    [EXCUSE_VICTIM] = "victim", [EXCUSE_DEVICE] = "device",
    [EXCUSE_GUARDS] = "guards", NULL,
};

const char *const test_status_names[] = {
    [TEST_NOT_RUN] = "not-run", [TEST_PASSED] = "passed",   [TEST_FLAKY] = "flaky",
    [TEST_FAILED] = "failed",   [TEST_SKIPPED] = "skipped", NULL,
};

const char *const cell_state_names[] = {
    [CELL_PASSED] = "passed",
    [CELL_FAILED] = "failed",
    [CELL_MACHINE] = "machine",
    [CELL_INTERRUPTED] = "interrupted",
    [CELL_MISSING] = "missing",
    [CELL_NOT_RUN] = "not-run",
    NULL,
};

const char *const blame_names[] = {[BLAME_CODE] = "code", [BLAME_MACHINE] = "machine", NULL};

const char *attempt_reason(const struct attempt *attempt)
{
    return attempt->message ?: outcome_names[attempt->outcome];
}

const char *test_name(const struct test *test)
{
    const char *rest = test->id + strlen(test->suite ?: "");
    return test->suite && *rest ? rest + strlen("::") : test->id;
}

const struct attempt *test_last_attempt(const struct test *test)
{
    return test->attempts.count ? &test->attempts.items[test->attempts.count - 1] : NULL;
}

const struct attempt *test_last_failure(const struct test *test)
{
    bool has_one = test->status == TEST_FAILED || test->status == TEST_FLAKY;
    for (size_t i = test->attempts.count; has_one && i--;)
        if (attempt_counts_against(&test->attempts.items[i]))
            return &test->attempts.items[i];
    return NULL;
}

size_t test_count_failures(const struct test *test)
{
    size_t failures = 0;
    array_each (attempt, &test->attempts)
        failures += attempt_counts_against(attempt);
    return failures;
}

double test_seconds(const struct test *test)
{
    const struct attempt *last = test_last_attempt(test);
    return last ? last->seconds : 0;
}

/* A test that failed and then skipped itself has not shown that it works. */
enum test_status test_conclude(const struct test *test)
{
    const struct attempt *last = test_last_attempt(test);
    if (last && test->attempts.items->is_sample && test_count_failures(test))
        return TEST_FAILED;
    if (!last || !(outcome_is_clean(last->outcome) || attempt_counts_against(last)))
        return TEST_NOT_RUN;
    if (last->outcome == OUTCOME_PASSED)
        return test_count_failures(test) ? TEST_FLAKY : TEST_PASSED;
    return test_count_failures(test) ? TEST_FAILED : TEST_SKIPPED;
}

void test_add_attempt(struct arena *arena, struct test *test, struct attempt attempt)
{
    struct attempts *attempts = &test->attempts;
    /* Nearly every test has one, and an array's usual start would be most of a run's memory. */
    if (!attempts->items) {
        attempts->capacity = 2;
        attempts->items = arena_new_array(arena, struct attempt, attempts->capacity);
    }
    array_push(arena, attempts, attempt);
}

void tally_count(struct tally *tally, const struct test *test, int change)
{
    tally->of[test->status] += (size_t)change;
    if (test->status == TEST_FAILED && test->quarantined)
        tally->quarantined += (size_t)change;
    if (test->status == TEST_SKIPPED && test->details.expected_failure)
        tally->expected_failures += (size_t)change;
}

struct tally tally_of_suite(const struct cell_result *result, const char *suite)
{
    struct tally tally = {0};
    array_each (test, &result->tests)
        if (text_equal((*test)->suite, suite))
            tally_count(&tally, *test, 1);
    return tally;
}

bool tally_has_tested(const struct tally *tally)
{
    return tally->of[TEST_PASSED] || tally->of[TEST_FLAKY] || tally->expected_failures ||
           tally->of[TEST_FAILED] > tally->quarantined;
}

const char *tally_text(struct arena *arena, const struct tally *tally)
{
    static const enum test_status order[] = {TEST_FAILED, TEST_FLAKY, TEST_PASSED, TEST_SKIPPED,
                                             TEST_NOT_RUN};
    SCOPED_BUFFER(text);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        if (tally->of[order[i]])
            buffer_format(&text, "%s%zu %s", text.length ? ", " : "", tally->of[order[i]],
                          order[i] == TEST_NOT_RUN ? "not run" : test_status_names[order[i]]);
        if (order[i] == TEST_FAILED && tally->quarantined)
            buffer_format(&text, " (%zu in quarantine)", tally->quarantined);
    }
    return text.length ? buffer_keep(&text, arena) : "no tests";
}

void cell_result_set_health(struct cell_result *result, const struct value *health)
{
    const struct values *devices = value_get_items(health, "devices");
    result->health = health;
    result->device = devices->count ? value_get_text(devices->items[0], "name", NULL) : NULL;
    result->gpus =
        text_equal(value_get_text(health, "device", "cpu"), "cpu") ? 0 : (int)devices->count;
}

int cell_state_severity(enum cell_state state)
{
    static const int severity[] = {[CELL_NOT_RUN] = 0,     [CELL_PASSED] = 1,  [CELL_MISSING] = 2,
                                   [CELL_INTERRUPTED] = 3, [CELL_MACHINE] = 4, [CELL_FAILED] = 5};
    return severity[state];
}

enum cell_state cell_result_decide(const struct cell_result *result)
{
    if (result->signal)
        return CELL_INTERRUPTED;
    bool failed = result->tally.of[TEST_FAILED] > result->tally.quarantined;
    array_each (problem, &result->problems)
        failed = failed || problem->blame == BLAME_CODE;
    if (failed)
        return CELL_FAILED;
    return result->problems.count ? CELL_MACHINE : CELL_PASSED;
}

size_t cell_result_shards(const struct cell_result *result)
{
    const char *slash = result->shard ? result->shard + strspn(result->shard, "0123456789") : "";
    char *end = NULL;
    size_t count = *slash == '/' && !result->foreign ? strtoul(slash + 1, &end, 10) : 0;
    return end && !*end ? count : 0;
}

const char *cell_result_title(struct arena *arena, const struct cell_result *result)
{
    return result->shard ? arena_format(arena, "%s (%s)", result->name, result->shard)
                         : result->name;
}
