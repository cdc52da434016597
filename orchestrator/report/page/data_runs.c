/* The page's grid: its tests, cells and runs. */
#include "orchestrator/report/page/data.h"

#include <ctype.h>
#include <sys/param.h>

#include "orchestrator/report/findings/change.h"
#include "orchestrator/report/topics/coverage.h"

#define MARK_SAME '='

enum { BLOCK = 64 };

/* Each as "12 rest": how many characters it shares with the one before, and those that follow. */
void data_add_tests(const struct report *report, const struct groups *groups, struct buffer *page)
{
    const struct strings *ids = &report->timeline.archive->tests;
    buffer_add_text(page, ",\n\"tests\": [");
    const char *before = "";
    array_each (id, ids) {
        SCOPED_ARENA(scratch);
        int shared = 0;
        while (before[shared] == (*id)[shared] && before[shared] && isascii(before[shared]))
            shared++;
        data_start_item(page);
        data_add_text(page, arena_format(&scratch, "%d %s", shared, *id + shared));
        before = *id;
    }
    buffer_add_text(page, "],\n\"groups\": ");
    data_add_json(page, value_from_strings(report->arena, &groups->names));
    buffer_add_text(page, ",\n\"groupOf\": [");
    for (size_t test = 0; test < ids->count; test++)
        buffer_format(page, "%s%zu", test ? "," : "", groups->of[test]);
    buffer_add_text(page, "]");
}

/* `skips` has, for each skipped test in turn, the index of its reason in `reasons`. */
static void put_latest_marks(struct arena *arena, struct archive *archive, struct value *cell,
                             const struct latest_marks *latest)
{
    SCOPED_BUFFER(marks);
    SCOPED_BUFFER(skips);
    struct ARRAY_OF(int64_t) rows = {0};
    struct value *reasons = value_list(arena);
    for (size_t test = WHOLE_CELL + 1; test < archive->tests.count; test++) {
        if (latest->marks[test] != MARK_SKIPPED)
            continue;
        size_t index = 0;
        while (index < rows.count && rows.items[index] != latest->reasons[test])
            index++;
        if (index == rows.count) {
            array_push(arena, &rows, latest->reasons[test]);
            value_append(arena, reasons,
                         value_string(arena, archive_text(archive, rows.items[index])));
        }
        buffer_format(&skips, "%zu ", index);
    }
    test_list_encode(&marks, latest->marks, archive->tests.count);
    value_put_text(arena, cell, "marks", buffer_keep(&marks, arena));
    value_put_text(arena, cell, "skips", buffer_keep(&skips, arena));
    value_put(arena, cell, "reasons", reasons);
    value_put_number(arena, cell, "from", (double)latest->from);
}

void data_add_cells(const struct report *report, struct buffer *page)
{
    struct latest_marks_list all_latest = coverage_latest_marks(report);
    buffer_add_text(page, ",\n\"cells\": [");
    array_each (entry, &report->timeline.tracks) {
        SCOPED_ARENA(scratch);
        const struct track *track = *entry;
        struct value *cell = value_map(&scratch);
        struct value *matrix = value_map(&scratch);
        if (track->matrix)
            array_each (member, &track->matrix->members)
                value_put_text(&scratch, matrix, member->key,
                               value_as_text(&scratch, member->value));
        ptrdiff_t run = track->last;
        while (run > track->first && !track->squares[run].any)
            run--;
        value_put_text(&scratch, cell, "name", track->name);
        value_put(&scratch, cell, "matrix", matrix);
        value_put_text(&scratch, cell, "command",
                       change_test_command(report, &track->squares[run]));
        array_each (latest, &all_latest)
            if (latest->track == track)
                put_latest_marks(&scratch, report->timeline.archive, cell, latest);
        data_add_item(page, cell);
    }
    buffer_add_text(page, "]");
}

/* A year has thousands of squares, so they are written without a tree. NULL leaves the key out. */
static void add_member(struct buffer *page, const char *key, const char *text)
{
    if (!text)
        return;
    buffer_add_text(page, page->bytes[page->length - 1] == '{' ? "\"" : ",\"");
    buffer_add_text(page, key);
    buffer_add_text(page, "\":");
    data_add_text(page, text);
}

static void add_try(struct buffer *page, const struct cell_result *result, bool recent)
{
    data_start_item(page);
    buffer_add_byte(page, '{');
    add_member(page, "state", cell_state_names[result->state]);
    add_member(page, "shard", result->shard);
    add_member(page, "optional", result->optional ? "(optional)" : NULL);
    add_member(page, "runner", result->job.runner);
    add_member(page, "reason", result->reason);
    add_member(page, "url", result->state == CELL_PASSED && !recent ? NULL : result->job.url);
    buffer_add_text(page, result->superseded ? ",\"superseded\":true}" : "}");
}

/* Squares are written newest first, each as its differences from the later one. */
struct later {
    char *marks;
    const struct value *versions;
    const char *device, *name;
};

static const char *changed_marks(struct arena *arena, const struct timeline *timeline,
                                 const struct square *square, char *later)
{
    SCOPED_BUFFER(text);
    size_t count = timeline->archive->tests.count;
    char *marks = arena_allocate(arena, count);
    square_read_marks(timeline, square, marks);
    /* Most tests are as in the later run, so whole blocks are compared first. */
    for (size_t first = 0; first < count; first += BLOCK) {
        size_t length = MIN(count - first, BLOCK);
        if (memcmp(marks + first, later + first, length) == 0) {
            memset(marks + first, MARK_SAME, length);
            continue;
        }
        for (size_t test = first; test < first + length; test++) {
            char mark = marks[test];
            marks[test] = mark == later[test] ? MARK_SAME : mark;
            later[test] = mark;
        }
    }
    test_list_encode(&text, marks, count);
    return buffer_keep(&text, arena);
}

static void add_square(struct buffer *page, const struct timeline *timeline,
                       const struct track *track, ptrdiff_t run, struct later *later)
{
    SCOPED_ARENA(scratch);
    const struct square *square = &track->squares[run];
    const size_t *counts = square->tally.of;
    data_start_item(page);
    if (!square->worst) {
        buffer_add_text(page, "null");
        return;
    }
    buffer_add_text(page, "{\"tries\":[");
    array_each (result, &square->tries)
        if ((*result)->digest || (*result)->reason || !(*result)->superseded)
            add_try(page, *result, run >= timeline->recent);
    buffer_add_text(page, square->complete ? "]" : "],\"partial\":true");
    add_member(page, "state", cell_state_names[square->worst->state]);
    buffer_format(page, ",\"numbers\":\"%zu %zu %zu %zu %zu %.1f %.0f %.0f\"", counts[TEST_PASSED],
                  counts[TEST_FLAKY], counts[TEST_FAILED], counts[TEST_SKIPPED],
                  counts[TEST_NOT_RUN], square->seconds, square->queue_seconds,
                  square->gpu_seconds);
    add_member(page, "marks", changed_marks(&scratch, timeline, square, later->marks));
    if (strcmp(square->worst->name, later->name) != 0)
        add_member(page, "name", later->name = square->worst->name);
    if (square->any && square->any->device && strcmp(square->any->device, later->device) != 0)
        add_member(page, "device", later->device = square->any->device);
    if (square->any && square->any->versions && square->any->versions != later->versions) {
        buffer_add_text(page, ",\"versions\":");
        data_add_json(page, later->versions = square->any->versions);
    }
    buffer_add_byte(page, '}');
}

ptrdiff_t data_add_runs(const struct report *report, struct buffer *page)
{
    const struct timeline *timeline = &report->timeline;
    struct later *laters = arena_new_array(report->arena, struct later, timeline->tracks.count);
    for (size_t i = 0; i < timeline->tracks.count; i++)
        laters[i] = (struct later){arena_allocate(report->arena, timeline->archive->tests.count),
                                   .device = "", .name = ""};
    buffer_add_text(page, ",\n\"runs\": [");
    ptrdiff_t run = timeline->last;
    for (; run >= 0 && (run == timeline->last || page->length < END_OF_RUNS); run--) {
        SCOPED_ARENA(scratch);
        struct value *map = value_copy(&scratch, run_to_value(report, run));
        value_put_number(&scratch, map, "index", (double)run);
        data_open_item(page, map, "squares");
        array_each (track, &timeline->tracks)
            add_square(page, timeline, *track, run, &laters[(*track)->index]);
        buffer_add_text(page, "]}");
    }
    buffer_add_text(page, "]");
    return run + 1;
}
