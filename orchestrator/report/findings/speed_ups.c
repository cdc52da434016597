/* Each cell's geometric mean over its metrics. */
#include "orchestrator/report/findings/findings.h"

#include <math.h>

#include "orchestrator/report/metrics/steps.h"

static const struct column speed_up_columns[] = {
    {"cell", "cell", COLUMN_NAME},
    {"device", "device", COLUMN_TEXT},
    {"metrics", "metrics", COLUMN_NUMBER},
    {"speed-up", "geometric mean", COLUMN_NUMBER},
    {0},
};

/* Against the base that was chosen, or else the median of the recent runs. NaN without either. */
static double last_speed_up(const struct timeline *timeline, const struct series *series)
{
    SCOPED_ARENA(scratch);
    const double *values = series->levels;
    size_t last = series->points.count - 1;
    size_t first = series_point_from(series, timeline->recent);
    if (!values || first == last || series_last(series)->run != timeline->last ||
        (timeline->comparing && series->points.items[first].run != timeline->base))
        return NAN;
    size_t count = timeline->comparing ? 1 : last - first;
    double *earlier = arena_new_array(&scratch, double, count);
    double before =
        steps_quantile(memcpy(earlier, values + first, count * sizeof *values), count, 0.5);
    return before > series->zero && series_last(series)->value
               ? series_speed_up(series, before, values[last])
               : NAN;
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
    struct value *data =
        finding_add(report, section, (struct link){track, report->timeline.last})->data;
    value_put_text(report->arena, data, "cell", track->name);
    value_put_text(report->arena, data, "device", device);
    value_put_number(report->arena, data, "metrics", count);
    value_put_number(report->arena, data, "speed-up", number_rounded(exp(sum / count)));
}

void find_speed_ups(struct report *report)
{
    const struct timeline *timeline = &report->timeline;
    struct section *speed_ups = section_add(
        report, (struct section){"speed-ups",
                                 timeline->comparing ? "Speed-up over the base, noise included"
                                                     : "Speed-up over the recent median",
                                 TONE_PLAIN, speed_up_columns});
    array_each (track, &timeline->tracks)
        add_speed_up(report, speed_ups, *track);
}
