/* Flaky tests, and tests in quarantine that no longer need it. */
#include "orchestrator/report/findings/findings.h"

#include <math.h>
#include <sys/param.h>

#include "orchestrator/report/findings/flakes.h"

static const struct column flaky_columns[] = {
    {"test", "test", COLUMN_NAME},
    {"rate", "rate", COLUMN_SHARE},
    {"flakes", "flakes", COLUMN_NUMBER},
    {"runs", "runs", COLUMN_NUMBER},
    {"wasted-seconds", "time wasted", COLUMN_SECONDS},
    {"cells", "cells", COLUMN_NAME},
    {0},
};

static const struct column quarantine_columns[] = {
    {"test", "test", COLUMN_NAME},
    {"passes", "passes in a row", COLUMN_NUMBER},
    {"cells", "cells", COLUMN_NAME},
    {0},
};

/* The sums for one test, over the cells where it flaked. */
struct flake_total {
    size_t flakes, runs;
    double seconds;
    struct tracks tracks;
    struct link latest;
    struct value *by_cell;
};

static double wasted_seconds(const struct timeline *timeline, const struct track *track,
                             size_t test, const struct flakes *flakes)
{
    SCOPED_ARENA(scratch);
    double seconds = 0;
    array_each (run, &flakes->runs) {
        struct past_attempts attempts =
            square_attempts(timeline, &scratch, &track->squares[*run], test);
        array_each (attempt, &attempts)
            seconds += outcome_is_failure(attempt->outcome) ? attempt->seconds : 0;
    }
    return seconds;
}

static void put_totals(struct arena *arena, struct value *map, size_t flakes, size_t runs,
                       double seconds)
{
    value_put_number(arena, map, "flakes", (double)flakes);
    value_put_number(arena, map, "runs", (double)runs);
    value_put_number(arena, map, "rate", number_rounded((double)flakes / (double)runs));
    value_put_number(arena, map, "wasted-seconds", number_rounded(seconds));
}

static void add_flakes(struct report *report, struct track *track, size_t test,
                       struct flake_total *total)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = report->arena;
    const struct timeline *timeline = &report->timeline;
    struct flakes flakes = flakes_find(timeline, &scratch, track, test);
    if (!flakes.runs.count || flakes_suspect_runner(timeline, track, test))
        return;
    double seconds = wasted_seconds(timeline, track, test, &flakes);
    ptrdiff_t latest = flakes.runs.items[flakes.runs.count - 1];
    struct value *own = value_map(arena);
    value_put_text(arena, own, "cell", track->name);
    put_totals(arena, own, flakes.runs.count, flakes.tries, seconds);
    total->by_cell = total->by_cell ?: value_list(arena);
    value_append(arena, total->by_cell, own);
    total->flakes += flakes.runs.count;
    total->runs += flakes.tries;
    total->seconds += seconds;
    array_push(arena, &total->tracks, track);
    if (latest >= total->latest.run)
        total->latest = (struct link){track, latest, test};
}

/* The worst by either measure come first, so that a short list shows the top of both rankings. */
static void rank(struct arena *arena, struct section *section)
{
    static const char *const measures[][2] = {{"wasted-seconds", "rank-by-time"},
                                              {"rate", "rank-by-rate"}};
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        section_sort(section, measures[i][0]);
        array_each (finding, &section->findings) {
            double place = (double)(finding - section->findings.items + 1);
            value_put_number(arena, (*finding)->data, measures[i][1], place);
            (*finding)->weight = fmax((*finding)->weight, 1 / place);
        }
    }
    section_sort(section, NULL);
}

void find_flaky_tests(struct report *report)
{
    struct arena *arena = report->arena;
    const struct timeline *timeline = &report->timeline;
    const struct strings *ids = &timeline->archive->tests;
    struct flake_total *totals = arena_new_array(arena, struct flake_total, ids->count);
    array_each (track, &timeline->tracks) {
        SCOPED_ARENA(scratch);
        const char *has_failed = track_failed_tests(timeline, &scratch, *track, timeline->recent);
        for (size_t test = WHOLE_CELL + 1; test < ids->count; test++)
            if (has_failed[test])
                add_flakes(report, *track, test, &totals[test]);
    }

    struct section *section =
        section_add(report, (struct section){"flaky", "Flaky tests", TONE_WARNING, flaky_columns});
    for (const struct flake_total *total = totals; total < totals + ids->count; total++) {
        if (!total->flakes || (timeline->base_branch && total->latest.run != timeline->last))
            continue;
        struct value *data = finding_add(report, section, total->latest)->data;
        value_put_text(arena, data, "test", ids->items[total - totals]);
        put_totals(arena, data, total->flakes, total->runs, total->seconds);
        value_put(arena, data, "cells", tracks_to_value(arena, &total->tracks));
        value_put(arena, data, "by-cell", total->by_cell);
    }
    rank(arena, section);
}

static size_t passes_in_a_row(const struct timeline *timeline, const struct track *track,
                              size_t test)
{
    size_t passes = 0;
    for (ptrdiff_t run = timeline->last; run != NO_RUN; passes++) {
        enum mark mark = square_mark(timeline, &track->squares[run], test);
        if (mark != MARK_QUARANTINE_PASSED)
            break;
        run = track_last_verdict(timeline, track, test, run - 1);
    }
    return passes;
}

void find_quarantined_passes(struct report *report)
{
    struct arena *arena = report->arena;
    const struct timeline *timeline = &report->timeline;
    struct section *section = section_add(
        report, (struct section){"quarantined-passing", "Quarantined tests that now pass",
                                 TONE_GOOD, quarantine_columns});
    size_t count = timeline->archive->tests.count;
    char *marks = arena_allocate(arena, timeline->tracks.count * count);
    array_each (track, &timeline->tracks)
        square_read_marks(timeline, &(*track)->squares[timeline->last],
                          marks + (*track)->index * count);
    for (size_t test = WHOLE_CELL + 1; test < count; test++) {
        struct tracks tracks = {0};
        size_t fewest = SIZE_MAX;
        array_each (track, &timeline->tracks) {
            enum mark mark = (unsigned char)marks[(*track)->index * count + test];
            if (mark != MARK_QUARANTINE_PASSED && mark != MARK_QUARANTINE_FAILED &&
                mark != MARK_FLAKY)
                continue;
            array_push(arena, &tracks, *track);
            size_t passes = passes_in_a_row(timeline, *track, test);
            fewest = MIN(fewest, passes);
        }
        if (!tracks.count || !fewest)
            continue;
        struct value *data =
            finding_add(report, section, (struct link){tracks.items[0], timeline->last, test})
                ->data;
        value_put_text(arena, data, "test", timeline->archive->tests.items[test]);
        value_put_number(arena, data, "passes", (double)fewest);
        value_put(arena, data, "cells", tracks_to_value(arena, &tracks));
    }
    section_sort(section, "passes");
}
