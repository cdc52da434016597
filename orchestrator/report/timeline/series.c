#include "orchestrator/report/timeline/series.h"

#include <math.h>
#include <sys/param.h>

#include "base/text.h"
#include "orchestrator/report/metrics/runner_speeds.h"
#include "results/metrics/units.h"

/* Zero has no logarithm, so it counts as this share of the least other value. */
static const double zero_share = 1e-3;

/* Where the samples of one metric go, on the track that is being read. */
struct place {
    size_t series; /* from 1; 0 if it has not been looked for */
    double factor;
};

struct loading {
    const struct timeline *timeline;
    struct past_metrics metrics;
    struct series_list list;
    const struct track *track;
    struct place *places;
    size_t *latest_of_test; /* a series of the track, from 1, or 0; `earlier` leads to the others */
    size_t *earlier;        /* by metric */
};

static struct place find_place(const struct loading *loading, const struct past_metric *metric)
{
    for (size_t place = loading->latest_of_test[metric->test]; place;) {
        const struct series *series = &loading->list.items[place - 1];
        double factor = units_factor(metric->unit, series->metric->unit);
        if (text_equal(series->metric->name, metric->name) && !isnan(factor) &&
            series->metric->higher_is_better == metric->higher_is_better)
            return (struct place){place, factor};
        place = loading->earlier[series->number];
    }
    return (struct place){0};
}

static void add_sample(struct loading *loading, ptrdiff_t run, const struct cell_result *result,
                       const struct sample *sample)
{
    struct arena *arena = loading->timeline->archive->arena;
    const struct past_metric *metric = &loading->metrics.items[sample->metric];
    struct place *place = &loading->places[sample->metric];
    if (!place->series)
        *place = find_place(loading, metric);
    if (!place->series) {
        if (run < loading->timeline->recent)
            return;
        array_push(arena, &loading->list,
                   {loading->track, sample->metric, metric, result->device ?: "", .step = NO_RUN});
        *place = (struct place){loading->list.count, 1};
        loading->earlier[sample->metric] = loading->latest_of_test[metric->test];
        loading->latest_of_test[metric->test] = place->series;
    }
    struct series *series = &loading->list.items[place->series - 1];
    if (text_equal(series->device, result->device ?: "") &&
        (!series->points.count || series_last(series)->run != run))
        array_push(arena, &series->points,
                   {run, sample->value * place->factor, result->job.runner ?: ""});
}

/* Reads from the newest run back, so that the newest sample decides a series' unit and device. */
static void load_track(struct loading *loading)
{
    SCOPED_ARENA(scratch);
    const struct timeline *timeline = loading->timeline;
    loading->places = arena_new_array(&scratch, struct place, loading->metrics.count);
    loading->earlier = arena_new_array(&scratch, size_t, loading->metrics.count);
    loading->latest_of_test = arena_new_array(&scratch, size_t, timeline->archive->tests.count);
    ptrdiff_t first = MAX(MIN(timeline->last - RUNS_OF_A_SERIES + 1, timeline->recent), 0);
    for (ptrdiff_t run = timeline->last; run >= first; run--) {
        array_each (part, &loading->track->squares[run].parts) {
            struct samples samples = {0};
            archive_samples(timeline->archive, &scratch, *part, &samples);
            array_each (sample, &samples)
                if (sample->metric && sample->metric < loading->metrics.count &&
                    isfinite(sample->value))
                    add_sample(loading, run, *part, sample);
        }
    }
}

static void find_levels(struct arena *arena, struct series *series)
{
    SCOPED_ARENA(scratch);
    size_t count = series->points.count;
    double least = INFINITY;
    array_each (point, &series->points) {
        if (point->value < 0)
            return;
        least = point->value > 0 ? fmin(least, point->value) : least;
    }
    series->zero = isinf(least) ? 0 : log(least * zero_share);
    double *levels = arena_new_array(arena, double, count);
    const char **runners = arena_new_array(&scratch, const char *, count);
    for (size_t i = 0; i < count; i++) {
        const struct point *point = &series->points.items[i];
        levels[i] = point->value > 0 ? log(point->value) : series->zero;
        runners[i] = point->runner;
    }
    runner_speeds_remove(levels, runners, count);
    series->levels = levels;
}

struct series_list series_load(const struct timeline *timeline)
{
    struct loading loading = {timeline, archive_metrics(timeline->archive)};
    loading.list.capacity = loading.metrics.count + 1;
    loading.list.items =
        arena_new_array(timeline->archive->arena, struct series, loading.list.capacity);
    array_each (track, &timeline->tracks) {
        loading.track = *track;
        load_track(&loading);
    }
    array_each (series, &loading.list) {
        struct point *points = series->points.items;
        for (size_t low = 0, high = series->points.count - 1; low < high; low++, high--) {
            struct point newer = points[low];
            points[low] = points[high];
            points[high] = newer;
        }
        find_levels(timeline->archive->arena, series);
    }
    return loading.list;
}

size_t series_point_from(const struct series *series, ptrdiff_t run)
{
    size_t index = 0;
    while (index + 1 < series->points.count && series->points.items[index].run < run)
        index++;
    return index;
}

double series_speed_up(const struct series *series, double before, double after)
{
    return exp(series->metric->higher_is_better ? after - before : before - after);
}
