/* events.jsonl, which is all that a killed cell leaves. Its last line may be cut short. */
#include "orchestrator/history/formats.h"

#include <search.h>

#include "base/json.h"
#include "base/text.h"

struct replay {
    struct arena *arena;
    struct cell_result *result;
    void *by_id; /* a tree of the tests */
    struct ARRAY_OF(struct test_result *) tests;
};

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const struct test_result *)a)->id, ((const struct test_result *)b)->id);
}

static struct test_result *test_named(struct replay *replay, const char *id)
{
    struct test_result **found = tfind(&(struct test_result){id}, &replay->by_id, compare_ids);
    if (found)
        return *found;
    struct test_result *test = arena_new(replay->arena, struct test_result);
    test->id = arena_string(replay->arena, id);
    if (!tsearch(test, &replay->by_id, compare_ids))
        out_of_memory();
    array_push(replay->arena, &replay->tests, test);
    return test;
}

static void replay_test(struct replay *replay, const struct value *line, struct test_result *test)
{
    if (value_get(line, "outcome")) {
        format_read_attempt(replay->arena, line, test);
        format_read_details(replay->arena, line, test);
    }
    int status = text_index(value_get_text(line, "status", ""), test_status_names);
    if (status >= 0)
        test->status = (enum test_status)status;
}

static void replay_line(struct replay *replay, const struct value *line)
{
    SCOPED_ARENA(scratch);
    struct cell_result *result = replay->result;
    const char *id = value_get_text(line, "id", "");
    struct strings listed = value_get_strings(&scratch, line, "tests");
    array_each (name, &listed)
        test_named(replay, *name);
    if (*id)
        replay_test(replay, line, test_named(replay, id));
    if (text_equal(value_get_text(line, "event", ""), "problem"))
        format_read_problem(replay->arena, line, result);
    format_read_health(replay->arena, value_get(line, "health"), result);
    result->job.seconds = format_seconds(value_get_number(line, "time", result->job.seconds));
}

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
        if (!result->name && !format_read_origin(arena, line, path, result, error))
            return false;
        replay_line(&replay, line);
        start += length + 1;
    }
    array_each (test, &replay.tests) {
        tdelete(*test, &replay.by_id, compare_ids);
        array_push(arena, &result->tests, **test);
    }
    result->state = CELL_INTERRUPTED;
    result->reason = "it was killed before it could write its result";
    return true;
}
