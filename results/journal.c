#include "results/journal.h"

#include <search.h>

#include "base/data/json.h"
#include "base/text.h"
#include "results/formats.h"
#include "results/json.h"

static const char *const event_names[] = {
    [EVENT_CELL_STARTED] = "cell-started",
    [EVENT_HEALTH] = "health",
    [EVENT_VERSIONS] = "versions",
    [EVENT_STEP_STARTED] = "step-started",
    [EVENT_STEP_ENDED] = "step-ended",
    [EVENT_SUITE_STARTED] = "suite-started",
    [EVENT_SUITE_LISTED] = "suite-listed",
    [EVENT_ATTEMPT_STARTED] = "attempt-started",
    [EVENT_ATTEMPT_ENDED] = "attempt-ended",
    [EVENT_TEST_EXCUSED] = "test-excused",
    [EVENT_TEST_EXPLAINED] = "test-explained",
    [EVENT_TEST_CONCLUDED] = "test-concluded",
    [EVENT_SUITE_ENDED] = "suite-ended",
    [EVENT_COMPARED] = "compared",
    [EVENT_PROBLEM] = "problem",
    [EVENT_PROBLEMS_EXCUSED] = "problems-excused",
    [EVENT_NOTE] = "note",
    [EVENT_CELL_ENDED] = "cell-ended",
    NULL,
};

static void put_list(struct arena *arena, struct value *line, const struct event *event)
{
    struct value *ids = value_list(arena);
    struct value *quarantined = value_list(arena);
    array_each (test, &event->listed) {
        value_append(arena, ids, value_string(arena, (*test)->id));
        if ((*test)->quarantined)
            value_append(arena, quarantined, value_string(arena, (*test)->id));
    }
    value_put(arena, line, "tests", ids);
    if (quarantined->items.count)
        value_put(arena, line, "quarantined", quarantined);
    if (event->count)
        value_put_number(arena, line, "elsewhere", (double)event->count);
}

static void put_test(struct arena *arena, struct value *line, const struct event *event)
{
    value_put_text(arena, line, "id", event->test->id);
    if (event->type == EVENT_ATTEMPT_STARTED)
        return;
    if (event->type == EVENT_ATTEMPT_ENDED) {
        result_json_put_attempt(arena, line, &event->attempt);
        result_json_put_details(arena, line, &event->details);
        value_put_flag(arena, line, "quarantined", event->test->quarantined);
    } else if (event->type != EVENT_TEST_CONCLUDED) {
        value_put_number(arena, line, "attempt", (double)event->index);
    }
    if (event->type == EVENT_TEST_EXCUSED)
        value_put_text(arena, line, "excused", excuse_names[event->attempt.excused]);
    if (event->type == EVENT_TEST_EXPLAINED)
        value_put_text(arena, line, "message", event->attempt.message);
    if (event->type == EVENT_TEST_EXPLAINED && event->attempt.predecessors)
        result_json_put_predecessors(arena, line, event->attempt.predecessors);
    if (!event->again)
        value_put_text(arena, line, "status", test_status_names[event->test->status]);
}

static void describe(struct arena *arena, struct value *line, const struct cell_result *result,
                     const struct event *event)
{
    switch (event->type) {
    case EVENT_CELL_STARTED:
        result_json_put_start(arena, line, event->start);
        break;
    case EVENT_HEALTH:
    case EVENT_VERSIONS:
        value_put(arena, line, event_names[event->type], event->value);
        break;
    case EVENT_STEP_STARTED:
    case EVENT_STEP_ENDED:
        value_put_text(arena, line, "phase", event->phase);
        value_put_text(arena, line, "name", event->name);
        if (event->type == EVENT_STEP_ENDED)
            result_json_put_attempt(arena, line, &event->attempt);
        else
            value_put_flag(arena, line, "retry", event->again);
        break;
    case EVENT_SUITE_STARTED:
    case EVENT_SUITE_LISTED:
    case EVENT_SUITE_ENDED:
        value_put_text(arena, line, "suite", event->name);
        if (event->type == EVENT_SUITE_LISTED)
            put_list(arena, line, event);
        break;
    case EVENT_COMPARED:
        value_put_all(arena, line, event->value);
        break;
    case EVENT_PROBLEM:
        result_json_put_problem(arena, line, &event->problem);
        break;
    case EVENT_NOTE:
        value_put_text(arena, line, "message", event->name);
        break;
    case EVENT_CELL_ENDED:
        value_put_text(arena, line, "verdict", cell_state_names[result->state]);
        if (event->signal)
            value_put_number(arena, line, "signal", event->signal);
        value_put_flag(arena, line, "untested", event->untested);
        break;
    default:
        if (event->test)
            put_test(arena, line, event);
    }
}

void journal_add(struct buffer *line, const struct cell_result *result, const struct event *event)
{
    SCOPED_ARENA(scratch);
    struct value *map = value_map(&scratch);
    value_put_text(&scratch, map, "event", event_names[event->type]);
    value_put_number(&scratch, map, "time", result_json_seconds(event->time));
    describe(&scratch, map, result, event);
    json_add(line, map, JSON_ONE_LINE);
    buffer_add_byte(line, '\n');
}

struct replay {
    struct arena *arena;
    struct cell_result *result;
    void *by_id; /* a tree of its tests */
    bool ended;
};

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const struct test *)a)->id, ((const struct test *)b)->id);
}

static struct test *find_test(struct replay *replay, const char *id)
{
    struct test **found = id ? tfind(&(struct test){id}, &replay->by_id, compare_ids) : NULL;
    return found ? *found : NULL;
}

static void list_test(struct replay *replay, const char *id, struct event *event)
{
    if (!id || !*id || find_test(replay, id))
        return;
    struct test *test = arena_new(replay->arena, struct test);
    test->id = arena_string(replay->arena, id);
    if (!tsearch(test, &replay->by_id, compare_ids))
        out_of_memory();
    array_push(replay->arena, &event->listed, test);
}

static void get_list(struct replay *replay, const struct value *line, struct event *event)
{
    array_each (id, value_get_items(line, "tests"))
        list_test(replay, (*id)->text, event);
    array_each (id, value_get_items(line, "quarantined")) {
        struct test *test = find_test(replay, (*id)->text);
        if (test && test->status == TEST_NOT_RUN)
            test->quarantined = true;
    }
    event->count = result_json_get_count(line, "elsewhere");
}

/* The line's own status wins, because a journal need not say why an attempt is excused. */
static void replay_test(struct replay *replay, const struct value *line, struct event *event)
{
    struct cell_result *result = replay->result;
    const char *id = value_get_text(line, "id", NULL);
    struct event listing = {EVENT_SUITE_LISTED, event->time};
    list_test(replay, id, &listing); /* in case the line that listed it is damaged */
    event_apply(replay->arena, result, &listing);

    struct test *test = event->test = find_test(replay, id);
    if (!test)
        return;
    int status = text_index(value_get_text(line, "status", ""), test_status_names);
    event->again = status < 0;
    event->index = result_json_get_count(line, "attempt");
    event->details = result_json_get_details(replay->arena, line);
    bool names_attempt = event->type == EVENT_TEST_EXCUSED || event->type == EVENT_TEST_EXPLAINED;
    if (!names_attempt || (value_get(line, "attempt") && event->index < test->attempts.count))
        event_apply(replay->arena, result, event);

    tally_count(&result->tally, test, -1);
    test->status = status < 0 ? test->status : (enum test_status)status;
    test->quarantined |= value_get_flag(line, "quarantined");
    tally_count(&result->tally, test, 1);
}

static void replay_line(struct replay *replay, const struct value *line)
{
    struct arena *arena = replay->arena;
    int type = text_index(value_get_text(line, "event", ""), event_names);
    struct event event = {type, format_seconds(value_get_number(line, "time", 0))};
    if (type < 0 || type == EVENT_CELL_STARTED)
        return;
    event.attempt = result_json_get_attempt(arena, line);
    switch (event.type) {
    case EVENT_ATTEMPT_STARTED:
    case EVENT_ATTEMPT_ENDED:
    case EVENT_TEST_EXCUSED:
    case EVENT_TEST_EXPLAINED:
    case EVENT_TEST_CONCLUDED:
        replay_test(replay, line, &event);
        return;
    case EVENT_HEALTH:
    case EVENT_VERSIONS:
        event.value = result_json_get_map(arena, line, event_names[type]) ?: &value_null;
        break;
    case EVENT_STEP_STARTED:
        event.phase = result_json_get_text(arena, line, "phase") ?: "";
        event.name = result_json_get_text(arena, line, "name") ?: "";
        event.again = value_get_flag(line, "retry");
        break;
    case EVENT_SUITE_LISTED:
        get_list(replay, line, &event);
        break;
    case EVENT_COMPARED:
        event.value = result_json_get_comparison(arena, line);
        break;
    case EVENT_PROBLEM:
        event.problem = result_json_get_problem(arena, line);
        break;
    case EVENT_NOTE:
        event.name = event.attempt.message ?: "";
        break;
    case EVENT_CELL_ENDED:
        event.signal = (int)result_json_get_count(line, "signal");
        event.untested = value_get_flag(line, "untested");
        replay->ended = true;
        break;
    default:
        break;
    }
    event_apply(arena, replay->result, &event);
    /* The recorded verdict must agree with the events, or lines have been lost. */
    int said = text_index(value_get_text(line, "verdict", ""), cell_state_names);
    if (event.type == EVENT_CELL_ENDED && said != (int)replay->result->state)
        replay->result->state = CELL_INTERRUPTED;
}

/* The last line may be truncated, even if it is also the first, which names the cell. */
bool format_read_journal(struct arena *arena, const struct buffer *text, const char *path,
                         struct cell_result *result, struct error *error)
{
    struct replay replay = {arena, result};
    const char *end = buffer_text(text) + text->length;
    for (const char *start = buffer_text(text); !result->name || start < end;) {
        SCOPED_ARENA(scratch);
        size_t length = strcspn(start, "\n");
        const struct value *line =
            json_parse(&scratch, start, length, (struct position){.file = path}, error);
        start += length + 1;
        if (result->name) {
            replay_line(&replay, line);
            continue;
        }
        if (!line && start > end) {
            result->name = arena_string(arena, path);
            result->state = CELL_INTERRUPTED;
            break;
        }
        struct cell_result cell = *result;
        if (!line || !result_json_get_start(arena, line, path, &cell, error))
            return false;
        event_apply(arena, result, &(struct event){EVENT_CELL_STARTED, .start = &cell});
    }
    array_each (test, &result->tests)
        tdelete(*test, &replay.by_id, compare_ids);
    if (!replay.ended)
        result->reason = "it was killed before it could write its result";
    return true;
}
