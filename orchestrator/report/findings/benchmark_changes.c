/* Benchmarks: regressions and gains beyond each metric's own noise, and metrics that stopped. */
#include "orchestrator/report/findings/findings.h"

#include <math.h>

#include "base/text.h"
#include "orchestrator/report/findings/change.h"
#include "orchestrator/report/metrics/steps.h"
#include "runners/output/comparison.h"

/* How often a report may show a change that is only noise, however many metrics it has. */
static const double false_alarm_chance = 0.02;

static const struct column stopped_columns[] = {
    {"test", "test", COLUMN_NAME},
    {"metric", "metric", COLUMN_NAME},
    {"cell", "cell", COLUMN_NAME},
    {"date", "last measured", COLUMN_TEXT},
    {0},
};

static const struct column unjudged_columns[] = {
    {"test", "test", COLUMN_NAME},     {"metric", "metric", COLUMN_NAME},
    {"cell", "cell", COLUMN_NAME},     {"before", "before", COLUMN_NUMBER},
    {"after", "after", COLUMN_NUMBER}, {"unit", "unit", COLUMN_NAME},
    {"change", "change", COLUMN_TEXT}, {0},
};

enum change_kind { REGRESSIONS, GAINS, UNCONFIRMED, UNJUDGED, CHANGE_KINDS };

static const struct section descriptions[] = {
    [REGRESSIONS] = {"regressions", "Benchmark regressions", TONE_BAD},
    [GAINS] = {"gains", "Benchmark gains", TONE_GOOD},
    [UNCONFIRMED] = {"unconfirmed-changes", "Benchmark changes that came with a new runner",
                     TONE_WARNING},
    [UNJUDGED] =
        {"unjudged",
         "Metrics, unjudged: too few runs to know their noise; gridci test --against can tell",
         TONE_PLAIN, unjudged_columns, .truncated = true},
};

/* The change between the two runs that were chosen. Its noise is NaN without enough history. */
static bool step_from_base(const struct timeline *timeline, const struct series *series,
                           struct step_change *step)
{
    const double *values = series->levels;
    size_t count = series->points.count;
    size_t base = series_point_from(series, timeline->base);
    if (!timeline->comparing || series->points.items[base].run != timeline->base ||
        base == count - 1)
        return false;
    *step = (struct step_change){base + 1, values[base], values[count - 1],
                                 steps_noise(values, count), base};
    return true;
}

static const char *test_of(const struct report *report, const struct series *series)
{
    return report->timeline.archive->tests.items[series->metric->test];
}

static struct finding *add_finding(struct report *report, struct section *section,
                                   const struct series *series, ptrdiff_t run)
{
    struct arena *arena = report->arena;
    struct finding *finding = finding_add(
        report, section, (struct link){series->track, run, series->metric->test, series->number});
    value_put_text(arena, finding->data, "test", test_of(report, series));
    value_put_text(arena, finding->data, "metric", series->metric->name);
    value_put_text(arena, finding->data, "unit", series->metric->unit);
    value_put_text(arena, finding->data, "cell", series->track->name);
    value_put_text(arena, finding->data, "device", series->device);
    return finding;
}

/* A level is an average, so one that is nearer to `zero` than to any real value is zero. */
static double value_at(double level, double zero)
{
    return level < zero + 1 ? 0 : number_rounded(exp(level));
}

static void describe(struct report *report, struct finding *finding, const struct series *series,
                     const struct step_change *step)
{
    struct arena *arena = report->arena;
    double before = value_at(step->before, series->zero);
    double after = value_at(step->after, series->zero);
    double change = after ? exp(step->after - step->before) - 1 : -1;
    value_put_number(arena, finding->data, "before", before);
    value_put_number(arena, finding->data, "after", after);
    value_put(arena, finding->data, "change",
              before ? value_number(arena, number_rounded(change)) : &value_null);
    value_put_number(arena, finding->data, "noise", number_rounded(step->noise));

    finding->title =
        arena_format(arena, "%.300s: %.100s %s", test_of(report, series), series->metric->name,
                     before ? arena_format(arena, "%+.1f%%", 100 * change) : "is no longer 0");
    finding->weight = fabs(step->after - step->before);
    finding->extent = series->track->name;
    finding_add_fact(
        report, finding,
        (struct fact){"measured",
                      arena_format(arena, "%.4g -> %.4g %.50s, with noise of %.1f%%%s%.100s",
                                   before, after, series->metric->unit, 100 * step->noise,
                                   *series->device ? " on " : "", series->device)});
}

/* A metric's `spread` is that within one process, and says little of the next one. */
static void add_unjudged(struct report *report, struct section *section,
                         const struct series *series, const struct step_change *step)
{
    struct arena *arena = report->arena;
    double before = series->points.items[step->from].value, after = series_last(series)->value;
    struct finding *finding = add_finding(report, section, series, report->timeline.last);
    value_put_number(arena, finding->data, "before", before);
    value_put_number(arena, finding->data, "after", after);
    value_put(arena, finding->data, "change",
              before ? value_number(arena, number_rounded(after / before - 1)) : &value_null);
    struct value *row = value_copy(arena, finding->data);
    value_put_text(arena, row, "change", comparison_percent(arena, after / before));
    finding->row = row;
    finding->weight = fabs(step->after - step->before);
}

/* Where each job's runner has a name of its own, a new name says nothing. */
static bool came_with_new_runner(const struct series *series, size_t at)
{
    const struct point *points = series->points.items;
    size_t repeats = 0;
    for (size_t i = 0; i < series->points.count; i++) {
        bool known = false;
        for (size_t earlier = 0; !known && earlier < i && earlier < at; earlier++)
            known = text_equal(points[earlier].runner, points[i].runner);
        /* Two new runners that agree are not both to blame. */
        if (i >= at && (known || !text_equal(points[i].runner, points[at].runner)))
            return false;
        repeats += known;
    }
    return *points[at].runner && 2 * repeats > at;
}

static void find_change(struct report *report, struct series *series,
                        struct section *const *sections)
{
    const struct timeline *timeline = &report->timeline;
    const struct point *points = series->points.items;
    size_t count = series->points.count;
    const double *values = series->levels;
    double chance = false_alarm_chance / (double)report->series.count /
                    2; /* there are two tests: drift and step */
    struct step_change step;
    if (!values)
        return;
    bool drifts = !timeline->base_branch && steps_find_drift(values, count, chance, &step) &&
                  points[step.at].run > timeline->since;
    bool steps = !drifts && steps_find_latest(values, count, chance, &step) &&
                 points[step.at].run > timeline->since;
    if (!drifts && !steps) {
        if (!step_from_base(timeline, series, &step))
            return;
        if (isnan(step.noise)) {
            add_unjudged(report, sections[UNJUDGED], series, &step);
            return;
        }
        if (!steps_differ(step.after - step.before, step.noise, count, chance))
            return;
    }

    struct track *track = timeline->tracks.items[series->track->index];
    struct change change = {points[step.from].run,
                            drifts || steps ? points[step.at].run : timeline->last, "last-before",
                            "first-after", &(struct tracks){&track, 1}};
    struct section *section =
        sections[steps && came_with_new_runner(series, step.at)         ? UNCONFIRMED
                 : series_speed_up(series, step.before, step.after) < 1 ? REGRESSIONS
                                                                        : GAINS];
    series->step = drifts ? points[step.from + 1].run : change.after;
    series->trend = section->key;
    struct finding *finding = add_finding(report, section, series, change.after);
    describe(report, finding, series, &step);
    if (drifts) {
        value_put_flag(report->arena, finding->data, "drift", true);
        finding->title = arena_format(report->arena, "%s, gradually over %zu runs", finding->title,
                                      step.at - step.from);
    }
    change_describe(report, &change, finding);
    if (section == sections[REGRESSIONS] && !timeline->base_branch)
        change_suggest_bisect(report, &change, finding);
}

/* The first run after its last point in which its test passed without it, or NO_RUN. */
static ptrdiff_t first_without(const struct timeline *timeline, const struct series *series)
{
    for (ptrdiff_t run = series_last(series)->run + 1; run <= timeline->last; run++) {
        enum mark mark = square_mark(timeline, &series->track->squares[run], series->metric->test);
        if (mark == MARK_PASSED || mark == MARK_FLAKY || mark == MARK_QUARANTINE_PASSED)
            return run;
    }
    return NO_RUN;
}

/* A night on which its test failed, or could not run, has not undone a regression. */
static bool is_current(const struct timeline *timeline, const struct series *series)
{
    size_t test = series->metric->test;
    ptrdiff_t run = track_last_try(timeline, series->track, test);
    return run == series_last(series)->run ||
           (run != NO_RUN &&
            mark_has_failure(square_mark(timeline, &series->track->squares[run], test)));
}

void find_benchmark_changes(struct report *report)
{
    const struct timeline *timeline = &report->timeline;
    struct section *sections[CHANGE_KINDS];
    for (int kind = 0; kind < CHANGE_KINDS; kind++)
        sections[kind] = section_add(report, descriptions[kind]);
    struct section *stopped = section_add(
        report, (struct section){"stopped-metrics", "Metrics that are no longer reported",
                                 TONE_WARNING, stopped_columns});
    report->series = series_load(timeline);
    array_each (series, &report->series) {
        ptrdiff_t last = series_last(series)->run;
        ptrdiff_t without = first_without(timeline, series);
        if (without == NO_RUN && is_current(timeline, series))
            find_change(report, series, sections);
        if (without == NO_RUN || without <= timeline->since)
            continue;
        struct value *data = add_finding(report, stopped, series, last)->data;
        value_put_text(report->arena, data, "date", run_date(report, last));
        value_put(report->arena, data, "last-with", run_to_value(report, last));
        value_put(report->arena, data, "first-without", run_to_value(report, without));
    }
    for (int kind = 0; kind < CHANGE_KINDS; kind++)
        section_sort(sections[kind], NULL);
}
