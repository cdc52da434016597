/* How each test stands on each cell, and on each value of an axis. */
#include "orchestrator/report/topics/coverage.h"

#include <stdlib.h>

#include "base/text.h"
#include "orchestrator/report/section.h"

#define NO_VALUE "(none)"

static void lay_over(const struct timeline *timeline, const struct square *square,
                     struct standing *standing)
{
    SCOPED_ARENA(scratch);
    size_t count = timeline->archive->tests.count;
    char *marks = arena_allocate(&scratch, count);
    square_paint(timeline, square, marks);
    for (size_t test = WHOLE_CELL + 1; test < count; test++)
        if (marks[test] != MARK_NONE &&
            (marks[test] != MARK_NOT_RUN || standing->marks[test] == MARK_NONE))
            standing->marks[test] = marks[test];
    array_each (part, &square->parts)
        archive_skip_reasons(timeline->archive, *part, standing->reasons);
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
                                 const struct standings *standings)
{
    struct listing listing = {0};
    for (size_t test = WHOLE_CELL + 1; test < ids->count; test++) {
        bool listed = false;
        array_each (standing, standings)
            listed |= standing->marks[test] != MARK_NONE;
        if (listed)
            array_push(arena, &listing, {ids->items[test], test});
    }
    if (listing.count)
        qsort(listing.items, listing.count, sizeof *listing.items, compare_listed);
    return listing;
}

/* pytest skips a whole file or folder as one entry. Other cells tell which tests that stands for.
 */
static void expand_skipped_files(const struct listing *listing, struct standing *standing)
{
    array_each (file, listing) {
        if (standing->marks[file->test] != MARK_SKIPPED)
            continue;
        size_t length = strlen(file->id);
        for (const struct listed *inner = file + 1;
             inner < listing->items + listing->count && text_starts_with(inner->id, file->id);
             inner++) {
            if (standing->marks[inner->test] != MARK_NONE ||
                (inner->id[length] != '/' && !text_starts_with(inner->id + length, "::")))
                continue;
            standing->marks[inner->test] = MARK_SKIPPED;
            standing->reasons[inner->test] = standing->reasons[file->test];
            standing->marks[file->test] = MARK_NONE;
        }
    }
}

struct standings coverage_standings(const struct report *report)
{
    struct arena *arena = report->arena;
    const struct timeline *timeline = &report->timeline;
    size_t count = timeline->archive->tests.count;
    struct standings standings = {0};
    array_each (track, &timeline->tracks) {
        struct standing standing = {*track, NO_RUN};
        for (ptrdiff_t run = timeline->last; run >= timeline->recent; run--) {
            const struct square *square = &(*track)->squares[run];
            standing.from = square->any ? run : standing.from;
            if (square->complete && !square_was_cut_short(square))
                break;
        }
        if (standing.from == NO_RUN)
            continue;
        standing.marks = memset(arena_allocate(arena, count), MARK_NONE, count);
        standing.reasons = arena_new_array(arena, int64_t, count);
        for (ptrdiff_t run = standing.from; run <= timeline->last; run++)
            lay_over(timeline, &(*track)->squares[run], &standing);
        array_push(arena, &standings, standing);
    }
    SCOPED_ARENA(scratch);
    struct listing listing = list_tests(&scratch, &timeline->archive->tests, &standings);
    array_each (standing, &standings)
        expand_skipped_files(&listing, standing);
    return standings;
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

static void add_standing(const struct report *report, struct slices *slices, const char *axis,
                         const struct standing *standing)
{
    struct arena *arena = report->arena;
    size_t count = report->timeline.archive->tests.count;
    const struct value *own = axis ? value_get(standing->track->matrix, axis) : NULL;
    const char *value = !axis ? standing->track->name : own ? value_words(arena, own) : NO_VALUE;
    size_t index = 0;
    while (index < slices->count && !text_equal(slices->items[index].value, value))
        index++;
    if (index == slices->count)
        array_push(arena, slices,
                   {value, memset(arena_allocate(arena, count), MARK_NONE, count),
                    arena_new_array(arena, int64_t, count)});
    struct slice *slice = &slices->items[index];
    for (size_t test = WHOLE_CELL + 1; test < count; test++) {
        if (weight_of(standing->marks[test]) <= weight_of(slice->marks[test]))
            continue;
        slice->marks[test] = standing->marks[test];
        slice->reasons[test] = standing->reasons[test];
    }
}

static int compare_slices(const void *a, const void *b)
{
    return strcmp(((const struct slice *)a)->value, ((const struct slice *)b)->value);
}

struct slices coverage_slices(const struct report *report, const struct standings *standings,
                              const char *axis)
{
    struct slices slices = {0};
    array_each (standing, standings)
        add_standing(report, &slices, axis, standing);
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
