/* Benchmarks: regressions and gains beyond each metric's own noise, and each cell's speed-up. */
#include "orchestrator/report/finders.h"

#include <math.h>
#include <sys/param.h>

#include "base/text.h"
#include "orchestrator/report/change.h"
#include "orchestrator/report/steps.h"

enum { RUNS_OF_A_SERIES = 90 };

/* That a report names a change where there is only noise, however many metrics it has. */
static const double false_alarm_chance = 0.02;

static const struct column speed_up_columns[] = {
    {"cell", "cell", COLUMN_NAME},
    {"device", "device", COLUMN_TEXT},
    {"metrics", "metrics", COLUMN_NUMBER},
    {"speed-up", "geometric mean", COLUMN_NUMBER},
    {0},
};

static const char *device_of(const struct cell_result *result)
{
    return result->device ? result->device : "";
}

/* Only values above zero have ratios. */
static struct samples samples_of(struct report *report, struct arena *arena,
                                 const struct past_metrics *metrics,
                                 const struct cell_result *result)
{
    struct samples samples = {0};
    size_t kept = 0;
    archive_samples(report->timeline.archive, arena, result, &samples);
    array_each (sample, &samples)
        if (sample->metric < metrics->count && sample->value > 0)
            samples.items[kept++] = *sample;
    samples.count = kept;
    return samples;
}

/* Adds a series for each metric of the last run. `places` gets their places, from 1, by metric. */
static void start_series(struct report *report, const struct past_metrics *metrics,
                         const struct track *track, size_t *places)
{
    SCOPED_ARENA(scratch);
    array_each (part, &track->squares[report->timeline.last].parts) {
        struct samples samples = samples_of(report, &scratch, metrics, *part);
        array_each (sample, &samples) {
            if (places[sample->metric])
                continue;
            array_push(report->arena, &report->series,
                       {track, sample->metric, &metrics->items[sample->metric], device_of(*part),
                        .spread = sample->spread, .step = NO_RUN});
            places[sample->metric] = report->series.count;
        }
    }
}

static void load_series(struct report *report, const struct past_metrics *metrics,
                        const struct track *track)
{
    SCOPED_ARENA(scratch);
    const struct timeline *timeline = &report->timeline;
    size_t *places = arena_new_array(&scratch, size_t, metrics->count);
    start_series(report, metrics, track, places);
    ptrdiff_t first = MAX(MIN(timeline->last - RUNS_OF_A_SERIES + 1, timeline->recent), 0);
    for (ptrdiff_t run = first; run <= timeline->last; run++) {
        array_each (part, &track->squares[run].parts) {
            struct samples samples = samples_of(report, &scratch, metrics, *part);
            array_each (sample, &samples) {
                size_t place = places[sample->metric];
                struct series *series = place ? &report->series.items[place - 1] : NULL;
                if (series && text_equal(series->device, device_of(*part)))
                    array_push(report->arena, &series->points, {run, sample->value});
            }
        }
    }
}

static double *logarithms(struct arena *arena, const struct series *series)
{
    double *values = arena_new_array(arena, double, series->points.count);
    for (size_t i = 0; i < series->points.count; i++)
        values[i] = log(series->points.items[i].value);
    return values;
}

/* The index of the first point from `run` on. */
static size_t point_from(const struct series *series, ptrdiff_t run)
{
    size_t index = 0;
    while (index + 1 < series->points.count && series->points.items[index].run < run)
        index++;
    return index;
}

/* Two runs that were chosen may have no history; then only the metric's own spread can judge. */
static bool compare_two(const struct timeline *timeline, const struct series *series,
                        const double *values, double chance, struct step_change *step)
{
    size_t count = series->points.count;
    size_t base = point_from(series, timeline->base);
    if (series->points.items[base].run != timeline->base || base == count - 1)
        return false;
    *step =
        (struct step_change){base + 1, values[base], values[count - 1], steps_noise(values, count)};
    if (isnan(step->noise)) {
        step->noise = series->spread / series->points.items[count - 1].value;
        count = RUNS_OF_A_SERIES;
    }
    return step->noise > 0 && steps_differ(step->after - step->before, step->noise, count, chance);
}

static double speed_up(const struct series *series, double before, double after)
{
    return exp(series->metric->higher_is_better ? after - before : before - after);
}

static void describe(struct report *report, struct section *section, const struct series *series,
                     const struct step_change *step, const struct change *change)
{
    struct arena *arena = report->arena;
    const struct past_metric *metric = series->metric;
    const char *test = report->timeline.archive->tests.items[metric->test];
    struct finding *finding = finding_add(
        report, section, (struct link){series->track, change->after, metric->test, series->number});
    struct value *data = finding->data;
    double ratio = exp(step->after - step->before);
    value_put_text(arena, data, "test", test);
    value_put_text(arena, data, "metric", metric->name);
    value_put_text(arena, data, "unit", metric->unit);
    value_put_text(arena, data, "cell", series->track->name);
    value_put_text(arena, data, "device", series->device);
    value_put_number(arena, data, "before", number_rounded(exp(step->before)));
    value_put_number(arena, data, "after", number_rounded(exp(step->after)));
    value_put_number(arena, data, "change", number_rounded(ratio - 1));
    value_put_number(arena, data, "noise", number_rounded(step->noise));

    finding->title =
        arena_format(arena, "%.300s: %.100s %+.1f%%", test, metric->name, 100 * (ratio - 1));
    finding->weight = fmax(ratio, 1 / ratio);
    finding->extent = series->track->name;
    finding_say(
        report, finding,
        (struct fact){"measured",
                      arena_format(arena, "%.4g -> %.4g %.50s, with noise of %.1f%%%s%.100s",
                                   exp(step->before), exp(step->after), metric->unit,
                                   100 * step->noise, *series->device ? " on " : "",
                                   series->device)});
    change_describe(report, change, finding);
}

static void judge(struct report *report, struct series *series, struct section *regressions,
                  struct section *gains)
{
    SCOPED_ARENA(scratch);
    const struct timeline *timeline = &report->timeline;
    const struct point *points = series->points.items;
    const double *values = logarithms(&scratch, series);
    double chance = false_alarm_chance / (double)report->series.count;
    struct track *track = timeline->tracks.items[series->track->index];
    struct change change = {.before_key = "last-before",
                            .after_key = "first-after",
                            .tracks = &(struct tracks){&track, 1}};
    struct step_change step;
    if (steps_find_latest(values, series->points.count, chance, &step) &&
        points[step.at].run > timeline->recent) {
        change.before = points[step.at - 1].run;
        change.after = points[step.at].run;
    } else if (timeline->comparing && compare_two(timeline, series, values, chance, &step)) {
        change.before = timeline->base;
        change.after = timeline->last;
    } else {
        return;
    }
    series->step = change.after;
    describe(report, speed_up(series, step.before, step.after) < 1 ? regressions : gains, series,
             &step, &change);
}

/* Against the base that was chosen, or else the median of the recent runs. NaN without either. */
static double last_speed_up(const struct timeline *timeline, const struct series *series)
{
    SCOPED_ARENA(scratch);
    double *values = logarithms(&scratch, series);
    size_t last = series->points.count - 1;
    size_t first = point_from(series, timeline->recent);
    if (first == last || (timeline->comparing && series->points.items[first].run != timeline->base))
        return NAN;
    double before = steps_quantile(values + first, timeline->comparing ? 1 : last - first, 0.5);
    return speed_up(series, before, values[last]);
}

static void add_speed_up(struct report *report, struct section *section, const struct track *track)
{
    double sum = 0;
    double count = 0;
    const char *device = NULL;
    array_each (series, &report->series) {
        double factor = series->track == track ? last_speed_up(&report->timeline, series) : NAN;
        if (isnan(factor))
            continue;
        sum += log(factor);
        count++;
        device = series->device;
    }
    if (!device)
        return;
    struct value *data = finding_add(report, section, (struct link){0})->data;
    value_put_text(report->arena, data, "cell", track->name);
    value_put_text(report->arena, data, "device", device);
    value_put_number(report->arena, data, "metrics", count);
    value_put_number(report->arena, data, "speed-up", number_rounded(exp(sum / count)));
}

void find_benchmark_changes(struct report *report)
{
    struct section *regressions =
        section_add(report, (struct section){"regressions", "Benchmark regressions", TONE_BAD});
    struct section *gains =
        section_add(report, (struct section){"gains", "Benchmark gains", TONE_GOOD});
    struct section *speed_ups = section_add(
        report, (struct section){"speed-ups",
                                 report->timeline.comparing ? "Speed-up over the base"
                                                            : "Speed-up over the recent median",
                                 TONE_PLAIN, speed_up_columns});
    struct past_metrics metrics = archive_metrics(report->timeline.archive);
    array_each (track, &report->timeline.tracks)
        load_series(report, &metrics, *track);
    array_each (series, &report->series)
        judge(report, series, regressions, gains);
    array_each (track, &report->timeline.tracks)
        add_speed_up(report, speed_ups, *track);
    section_sort(regressions, NULL);
    section_sort(gains, NULL);
}
