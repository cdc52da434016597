#include "results/event.h"

static void excuse(struct test *test, const struct event *event)
{
    struct attempt *attempt = &test->attempts.items[event->index];
    attempt->excused = event->attempt.excused;
    if (attempt->excused == EXCUSE_DEVICE)
        attempt->outcome = OUTCOME_MACHINE;
    if (test->status != TEST_NOT_RUN)
        test->status = test_conclude(test);
}

static void explain(struct attempt *attempt, const struct attempt *found)
{
    attempt->message = found->message ?: attempt->message;
    attempt->predecessors = found->predecessors ?: attempt->predecessors;
}

static void change_test(struct arena *arena, struct test *test, const struct event *event)
{
    if (event->type == EVENT_ATTEMPT_ENDED) {
        struct test_details earlier = test->details;
        test_add_attempt(arena, test, event->attempt);
        test->status = event->again ? TEST_NOT_RUN : test_conclude(test);
        test->details = event->details;
        /* A flaky test is placed where it failed. */
        if (!test->details.file) {
            test->details.file = earlier.file;
            test->details.line = earlier.line;
        }
    } else if (event->type == EVENT_TEST_EXCUSED) {
        excuse(test, event);
    } else if (event->type == EVENT_TEST_EXPLAINED) {
        explain(&test->attempts.items[event->index], &event->attempt);
    } else if (event->type == EVENT_TEST_CONCLUDED) {
        test->status = test_conclude(test);
    }
}

static void add_versions(struct arena *arena, struct cell_result *result, const struct value *more)
{
    struct value *versions = value_map(arena);
    value_put_all(arena, versions, result->versions ?: &value_null);
    value_put_all(arena, versions, more);
    result->versions = versions;
}

static void add_tests(struct arena *arena, struct cell_result *result, const struct event *event)
{
    array_each (test, &event->listed) {
        array_push(arena, &result->tests, *test);
        tally_count(&result->tally, *test, 1);
    }
    result->elsewhere += event->count;
}

void event_apply(struct arena *arena, struct cell_result *result, const struct event *event)
{
    switch (event->type) {
    case EVENT_CELL_STARTED:
        *result = *event->start;
        result->state = CELL_INTERRUPTED; /* until it has ended */
        break;
    case EVENT_HEALTH:
        cell_result_set_health(result, event->value);
        break;
    case EVENT_VERSIONS:
        add_versions(arena, result, event->value);
        break;
    case EVENT_STEP_STARTED:
        if (!event->again)
            array_push(arena, &result->steps, {event->phase, event->name});
        break;
    case EVENT_STEP_ENDED:
        if (result->steps.count)
            array_push(arena, &result->steps.items[result->steps.count - 1].attempts,
                       event->attempt);
        break;
    case EVENT_SUITE_LISTED:
        add_tests(arena, result, event);
        break;
    case EVENT_ATTEMPT_ENDED:
    case EVENT_TEST_EXCUSED:
    case EVENT_TEST_EXPLAINED:
    case EVENT_TEST_CONCLUDED:
        tally_count(&result->tally, event->test, -1);
        change_test(arena, event->test, event);
        tally_count(&result->tally, event->test, 1);
        break;
    case EVENT_COMPARED:
        result->comparison = event->value;
        break;
    case EVENT_PROBLEM:
        array_push(arena, &result->problems, event->problem);
        result->reason = result->problems.items[0].message;
        break;
    case EVENT_PROBLEMS_EXCUSED:
        array_each (problem, &result->problems)
            problem->blame = BLAME_MACHINE;
        break;
    case EVENT_NOTE:
        array_push(arena, &result->notes, event->name);
        break;
    case EVENT_CELL_ENDED:
        result->signal = event->signal;
        result->untested = event->untested;
        result->state = cell_result_decide(result);
        break;
    case EVENT_SUITE_STARTED:
    case EVENT_SUITE_ENDED:
    case EVENT_ATTEMPT_STARTED:
        break;
    }
    result->job.seconds = event->time;
}
