/* Each test's latest status on each cell, and on each value of an axis. */
#include "orchestrator/report/topics/coverage.h"

#include <stdlib.h>

#include "base/text.h"
#include "orchestrator/report/section.h"

#define NO_VALUE "(none)"

static void apply_square(const struct timeline *timeline, const struct square *square,
                         struct latest_marks *latest)
{
    SCOPED_ARENA(scratch);
    size_t count = timeline->archive->tests.count;
    char *marks = arena_allocate(&scratch, count);
    square_read_marks(timeline, square, marks);
    for (size_t test = WHOLE_CELL + 1; test < count; test++)
        if (marks[test] != MARK_NONE &&
            (marks[test] != MARK_NOT_RUN || latest->marks[test] == MARK_NONE))
            latest->marks[test] = marks[test];
    array_each (part, &square->parts)
        archive_skip_reasons(timeline->archive, *part, latest->reasons);
}

struct listed {
    const char *id;
    size_t test;
};
struct listing ARRAY_OF(struct listed);

static int compare_listed(const void *a, const void *b)
{
    return strcmp(((const struct listed *)a)->id, ((const struct listed *)b)->id);
}

/* The tests that any of the cells has, by id. */
static struct listing list_tests(struct arena *arena, const struct strings *ids,
                                 const struct latest_marks_list *all_latest)
{
    struct listing listing = {0};
    for (size_t test = WHOLE_CELL + 1; test < ids->count; test++) {
        bool listed = false;
        array_each (latest, all_latest)
            listed |= latest->marks[test] != MARK_NONE;
        if (listed)
            array_push(arena, &listing, {ids->items[test], test});
    }
    if (listing.count)
        qsort(listing.items, listing.count, sizeof *listing.items, compare_listed);
    return listing;
}

/* pytest skips a whole file or folder as one entry. Other cells show which tests it has. */
static void expand_skipped_files(const struct listing *listing, struct latest_marks *latest)
{
    array_each (file, listing) {
        if (latest->marks[file->test] != MARK_SKIPPED)
            continue;
        size_t length = strlen(file->id);
        for (const struct listed *inner = file + 1;
             inner < listing->items + listing->count && text_starts_with(inner->id, file->id);
             inner++) {
            if (latest->marks[inner->test] != MARK_NONE ||
                (inner->id[length] != '/' && !text_starts_with(inner->id + length, "::")))
                continue;
            latest->marks[inner->test] = MARK_SKIPPED;
            latest->reasons[inner->test] = latest->reasons[file->test];
            latest->marks[file->test] = MARK_NONE;
        }
    }
}

struct latest_marks_list coverage_latest_marks(const struct report *report)
{
    struct arena *arena = report->arena;
    const struct timeline *timeline = &report->timeline;
    size_t count = timeline->archive->tests.count;
    struct latest_marks_list all_latest = {0};
    array_each (track, &timeline->tracks) {
        struct latest_marks latest = {*track, NO_RUN};
        for (ptrdiff_t run = timeline->last; run >= timeline->recent; run--) {
            const struct square *square = &(*track)->squares[run];
            latest.from = square->any ? run : latest.from;
            if (square->complete && !square_was_cut_short(square))
                break;
        }
        if (latest.from == NO_RUN)
            continue;
        latest.marks = memset(arena_allocate(arena, count), MARK_NONE, count);
        latest.reasons = arena_new_array(arena, int64_t, count);
        for (ptrdiff_t run = latest.from; run <= timeline->last; run++)
            apply_square(timeline, &(*track)->squares[run], &latest);
        array_push(arena, &all_latest, latest);
    }
    SCOPED_ARENA(scratch);
    struct listing listing = list_tests(&scratch, &timeline->archive->tests, &all_latest);
    array_each (latest, &all_latest)
        expand_skipped_files(&listing, latest);
    return all_latest;
}

/* A failure on any of the cells shows, and a pass on any outweighs a skip. */
static int weight_of(char mark)
{
    static const char order[] = {MARK_NOT_RUN, MARK_SKIPPED, MARK_QUARANTINE_PASSED,
                                 MARK_PASSED,  MARK_FLAKY,   MARK_QUARANTINE_FAILED,
                                 MARK_FAILED};
    const char *place = memchr(order, mark, sizeof order);
    return place ? (int)(place - order) + 1 : 0;
}

static void add_to_slice(const struct report *report, struct slices *slices, const char *axis,
                         const struct latest_marks *latest)
{
    struct arena *arena = report->arena;
    size_t count = report->timeline.archive->tests.count;
    const struct value *own = axis ? value_get(latest->track->matrix, axis) : NULL;
    const char *value = !axis ? latest->track->name : own ? value_as_text(arena, own) : NO_VALUE;
    size_t index = 0;
    while (index < slices->count && !text_equal(slices->items[index].value, value))
        index++;
    if (index == slices->count)
        array_push(arena, slices,
                   {value, memset(arena_allocate(arena, count), MARK_NONE, count),
                    arena_new_array(arena, int64_t, count)});
    struct slice *slice = &slices->items[index];
    for (size_t test = WHOLE_CELL + 1; test < count; test++) {
        if (weight_of(latest->marks[test]) <= weight_of(slice->marks[test]))
            continue;
        slice->marks[test] = latest->marks[test];
        slice->reasons[test] = latest->reasons[test];
    }
}

static int compare_slices(const void *a, const void *b)
{
    return strcmp(((const struct slice *)a)->value, ((const struct slice *)b)->value);
}

struct slices coverage_slices(const struct report *report,
                              const struct latest_marks_list *all_latest, const char *axis)
{
    struct slices slices = {0};
    array_each (latest, all_latest)
        add_to_slice(report, &slices, axis, latest);
    if (slices.count)
        qsort(slices.items, slices.count, sizeof *slices.items, compare_slices);
    return slices;
}

bool coverage_check_axis(const struct report *report, const char *axis, struct error *error)
{
    struct strings axes = {0};
    array_each (track, &report->timeline.tracks) {
        struct strings keys = value_keys(report->arena, (*track)->matrix);
        array_each (key, &keys)
            if (text_index(*key, axes.items) < 0)
                array_push(report->arena, &axes, *key);
    }
    if (!axis || text_index(axis, axes.items) >= 0)
        return true;
    if (!axes.count)
        return error_set(error, STATUS_USAGE,
                         "--by takes a key of the matrix, and these cells have none");
    return error_choice(error, (struct position){.file = "--by"}, "matrix key", axis, axes.items);
}
