#include "runners/compare/measures.h"

#include <math.h>

#include "base/text.h"
#include "results/metrics/units.h"

/* NaN if they are not the same metric. A benchmark may choose its unit to suit the value. */
static double value_as(const struct metric *metric, const struct metric *like)
{
    return text_equal(metric->name, like->name) &&
                   metric->higher_is_better == like->higher_is_better
               ? metric->value * units_factor(metric->unit, like->unit)
               : NAN;
}

static struct measure *find_or_add(struct measures *measures, const struct test *test,
                                   const struct metric *metric)
{
    array_each (known, &measures->all)
        if (!isnan(value_as(metric, &(*known)->metric)) && text_equal((*known)->test, test->id))
            return *known;
    struct measure *measure = arena_new(measures->arena, struct measure);
    *measure = (struct measure){test->id, *metric};
    array_push(measures->arena, &measures->all, measure);
    return measure;
}

void measures_list_old(struct measures *measures, const struct tests *tests)
{
    array_each (test, tests)
        array_each (metric, &(*test)->details.metrics)
            find_or_add(measures, *test, metric)->on_old = true;
}

static const struct settings *settings_of(struct arena *arena, const struct cell *cell,
                                          const struct test *test)
{
    const struct settings *inherited = &cell->settings;
    array_each (suite, &cell->suites)
        if (text_equal(suite->name, test->suite))
            inherited = &suite->settings;
    return cell_test_settings(arena, cell, inherited, test->id);
}

void measures_list_new(struct measures *measures, const struct tests *tests,
                       const struct cell *cell)
{
    array_each (test, tests) {
        array_each (metric, &(*test)->details.metrics) {
            struct measure *measure = find_or_add(measures, *test, metric);
            measure->on_new = true;
            measure->given_up |= metric->value < 0 || measure->metric.value < 0;
            measure->settings = settings_of(measures->arena, cell, *test);
            measure->paired.threshold = measure->settings->threshold;
        }
    }
}

const char *measures_gated_error(const struct tests *tests, const struct cell *cell)
{
    SCOPED_ARENA(scratch);
    array_each (test, tests)
        if ((*test)->details.benchmark_error &&
            measures_are_gated(settings_of(&scratch, cell, *test)))
            return (*test)->details.benchmark_error;
    return NULL;
}

/* A test's metrics are adjacent, so only the last id can be a duplicate. */
static void add_id(struct arena *arena, struct strings *ids, const char *id)
{
    if (!ids->count || ids->items[ids->count - 1] != id)
        array_push(arena, ids, id);
}

struct strings measures_old_tests(struct arena *arena, const struct measures *measures)
{
    struct strings ids = {0};
    array_each (measure, &measures->all)
        if ((*measure)->on_old)
            add_id(arena, &ids, (*measure)->test);
    return ids;
}

struct strings measures_open_tests(struct arena *arena, const struct measures *measures)
{
    struct strings ids = {0};
    array_each (measure, &measures->all)
        if (measure_is_paired(*measure) && !(*measure)->given_up && !(*measure)->paired.settled)
            add_id(arena, &ids, (*measure)->test);
    return ids;
}

static const struct test *find_test(const struct tests *tests, const struct measure *measure)
{
    array_each (test, tests)
        if (text_equal((*test)->id, measure->test))
            return *test;
    return NULL;
}

/* The median, for a test that gives it several times. NaN if it gave none. */
static double find_value(const struct test *test, const struct measure *measure)
{
    SCOPED_ARENA(scratch);
    struct ARRAY_OF(double) values = {0};
    for (size_t i = 0; test && i < test->details.metrics.count; i++) {
        double value = value_as(&test->details.metrics.items[i], &measure->metric);
        if (!isnan(value))
            array_push(&scratch, &values, value);
    }
    return metric_median(values.items, values.count);
}

static void judge(struct measures *measures)
{
    SCOPED_ARENA(scratch);
    struct ARRAY_OF(struct paired *) pairs = {0};
    array_each (measure, &measures->all)
        if (measure_is_paired(*measure))
            array_push(&scratch, &pairs, &(*measure)->paired);
    measures->fewest_rounds = paired_judge(pairs.items, pairs.count);
}

void measures_add_round(struct measures *measures, const struct tests *old, const struct tests *new)
{
    struct arena *arena = measures->arena;
    array_each (entry, &measures->all) {
        struct measure *measure = *entry;
        const struct test *test = find_test(new, measure);
        double before = find_value(find_test(old, measure), measure);
        double after = find_value(test, measure);
        measure->given_up |= test && test->status == TEST_FAILED;
        if (isnan(before) || isnan(after))
            continue;
        array_push(arena, &measure->olds, before);
        array_push(arena, &measure->news, after);
        paired_add(arena, &measure->paired, before, after, measure->metric.higher_is_better);
    }
    measures->rounds++;
    judge(measures);
}

static double ratio_of(const struct measure *measure, double change)
{
    return exp(measure->metric.higher_is_better ? -change : change);
}

double measure_ratio(const struct measure *measure)
{
    return ratio_of(measure, measure->paired.change);
}

static void put_number(struct arena *arena, struct value *map, const char *key, double number)
{
    value_put(arena, map, key, isfinite(number) ? value_number(arena, number) : &value_null);
}

static void put_ratio(struct arena *arena, struct value *map, const char *key, double ratio)
{
    put_number(arena, map, key, round(ratio * 1e6) / 1e6);
}

static struct value *describe(struct arena *arena, struct measure *measure)
{
    const struct paired *paired = &measure->paired;
    bool is_inverted = measure->metric.higher_is_better;
    struct value *map = value_map(arena);
    value_put_text(arena, map, "test", measure->test);
    value_put_text(arena, map, "metric", measure->metric.name);
    if (measure_is_paired(measure)) {
        put_ratio(arena, map, "ratio", measure_ratio(measure));
        put_ratio(arena, map, "low", ratio_of(measure, is_inverted ? paired->high : paired->low));
        put_ratio(arena, map, "high", ratio_of(measure, is_inverted ? paired->low : paired->high));
        value_put_text(arena, map, "finding", paired_finding_names[paired->finding]);
        value_put_number(arena, map, "rounds", (double)paired->changes.count);
        put_number(arena, map, "old", metric_median(measure->olds.items, measure->olds.count));
        put_number(arena, map, "new", metric_median(measure->news.items, measure->news.count));
    } else {
        put_number(arena, map, measure->on_old ? "old" : "new", measure->metric.value);
    }
    value_put_text(arena, map, "unit", measure->metric.unit);
    value_put_text(arena, map, "better", is_inverted ? "higher" : "lower");
    return map;
}

const struct value *measures_to_value(struct measures *measures, struct value *summary)
{
    struct arena *arena = measures->arena;
    struct value *both = value_list(arena), *only_old = value_list(arena),
                 *only_new = value_list(arena);
    double sum = 0, count = 0;
    judge(measures);
    array_each (entry, &measures->all) {
        struct measure *measure = *entry;
        bool is_paired = measure_is_paired(measure);
        value_append(arena,
                     is_paired         ? both
                     : measure->on_old ? only_old
                                       : only_new,
                     describe(arena, measure));
        if (is_paired && isfinite(measure->paired.change)) {
            sum += measure->paired.change;
            count++;
        }
    }
    value_put_number(arena, summary, "rounds", (double)measures->rounds);
    put_ratio(arena, summary, "geometric-mean", count ? exp(sum / count) : NAN);
    value_put(arena, summary, "only-old", only_old);
    value_put(arena, summary, "only-new", only_new);
    struct value *keys = value_map(arena);
    value_put(arena, keys, "against", both);
    value_put(arena, keys, "comparison", summary);
    return keys;
}
