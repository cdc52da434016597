#include "orchestrator/report/topics/cost.h"

#include <math.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "orchestrator/report/section.h"

#define NO_MODEL "(no GPU)"

enum purpose { FOR_TESTS, FOR_RERUNS, FOR_FAULTS, FOR_SETUP, FOR_OTHER, PURPOSES };
static const char *const purpose_names[] = {"tests", "reruns", "machine-faults", "set-up", "other"};

/* clang-format off */
#define AMOUNT_COLUMNS \
    {"gpu-minutes", "GPU min", COLUMN_NUMBER}, \
    {"share", "share", COLUMN_SHARE}, \
    {"minutes", "runner min", COLUMN_NUMBER}
#define JOB_COLUMNS \
    AMOUNT_COLUMNS, \
    {"jobs", "jobs", COLUMN_NUMBER}, \
    {"reruns", "reruns", COLUMN_NUMBER}, \
    {"machine-faults", "machine faults", COLUMN_NUMBER}, \
    {"set-up", "set-up", COLUMN_NUMBER}
/* clang-format on */

static const struct column purpose_columns[] = {
    {"purpose", "spent on", COLUMN_TEXT}, AMOUNT_COLUMNS, {0}};
static const struct column cell_columns[] = {{"cell", "cell", COLUMN_NAME}, JOB_COLUMNS, {0}};
static const struct column model_columns[] = {{"model", "model", COLUMN_TEXT}, JOB_COLUMNS, {0}};
static const struct column suite_columns[] = {{"suite", "suite", COLUMN_NAME}, AMOUNT_COLUMNS, {0}};
static const struct column test_columns[] = {{"test", "test", COLUMN_NAME},
                                             AMOUNT_COLUMNS,
                                             {"runs", "runs", COLUMN_NUMBER},
                                             {"seconds", "each", COLUMN_SECONDS},
                                             {0}};

/* In seconds: of a runner, and those times its GPUs. */
struct amount {
    double runner, gpu;
};

struct cost_entry {
    const char *name;
    struct amount total;
    struct amount on[PURPOSES];
    size_t count;                    /* of jobs, or of a test's runs */
    double seconds;                  /* a test's own, whatever ran beside it */
    const struct cell_result *known; /* a cell's latest result, for the tries that left none */
};
struct cost_entries ARRAY_OF(struct cost_entry);

struct costs {
    struct report *report;
    struct cost_entry all;
    struct cost_entries cells, models, suites;
    struct cost_entry *tests; /* by number */
    struct amount untimed;    /* of jobs whose tests' times are not kept */
};

static void add_time(struct amount *amount, double seconds, int gpus)
{
    amount->runner += seconds;
    amount->gpu += seconds * gpus;
}

static struct cost_entry *entry_named(struct arena *arena, struct cost_entries *entries,
                                      const char *name)
{
    /* Tests come suite by suite, so the last is the likeliest. */
    for (size_t i = entries->count; i--;)
        if (text_equal(entries->items[i].name, name))
            return &entries->items[i];
    array_push(arena, entries, {arena_string(arena, name)});
    return &entries->items[entries->count - 1];
}

/* Tests that ran side by side share the job's time. Returns the job's seconds per test second. */
static double split_by_purpose(const struct costs *costs, const struct cell_result *result,
                               double *seconds)
{
    struct test_time time = archive_test_time(costs->report->timeline.archive, result);
    double whole = result->job.seconds;
    double setup = fmin(result->job.setup_seconds, whole);
    double scale = time.all > whole - setup ? (whole - setup) / time.all : 1;
    if (result->state == CELL_MACHINE || result->state == CELL_MISSING) {
        seconds[FOR_FAULTS] = whole;
    } else if (result->superseded) {
        seconds[FOR_RERUNS] = whole;
    } else {
        seconds[FOR_SETUP] = setup;
        seconds[FOR_RERUNS] = fmin(time.repeated, time.all) * scale;
        seconds[FOR_FAULTS] = fmin(time.faulted * scale, time.all * scale - seconds[FOR_RERUNS]);
        seconds[FOR_TESTS] = time.all * scale - seconds[FOR_RERUNS] - seconds[FOR_FAULTS];
        seconds[FOR_OTHER] = fmax(whole - setup - time.all * scale, 0);
    }
    return scale;
}

static void add_test_times(struct costs *costs, const struct cell_result *result, double scale,
                           int gpus)
{
    SCOPED_ARENA(scratch);
    struct archive *archive = costs->report->timeline.archive;
    double *seconds = arena_new_array(&scratch, double, archive->tests.count);
    if (!archive_times(archive, result, seconds) && tally_has_tested(&result->tally))
        add_time(&costs->untimed, result->job.seconds, gpus);
    for (size_t test = WHOLE_CELL + 1; test < archive->tests.count; test++) {
        struct cost_entry *entry = &costs->tests[test];
        add_time(&entry->total, seconds[test] * scale, gpus);
        entry->seconds += seconds[test];
        entry->count += seconds[test] > 0;
    }
}

static void add_job(struct costs *costs, const struct cell_result *result)
{
    struct arena *arena = costs->report->arena;
    struct cost_entry *cell = entry_named(arena, &costs->cells, result->name);
    const struct cell_result *known = result->device || !cell->known ? result : cell->known;
    struct cost_entry *entries[] = {
        &costs->all, cell,
        entry_named(arena, &costs->models,
                    known->gpus && known->device ? known->device : NO_MODEL)};
    double seconds[PURPOSES] = {0};
    add_test_times(costs, result, split_by_purpose(costs, result, seconds), known->gpus);
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        entries[i]->count++;
        add_time(&entries[i]->total, result->job.seconds, known->gpus);
        for (int purpose = 0; purpose < PURPOSES; purpose++)
            add_time(&entries[i]->on[purpose], seconds[purpose], known->gpus);
    }
}

/* Where no GPU was used at all, the runners' time is what there is to share out. */
static double weight_of(const struct costs *costs, struct amount amount)
{
    return costs->all.total.gpu ? amount.gpu : amount.runner;
}

static double minutes(double seconds)
{
    return round(seconds / 60 * 1e4) / 1e4;
}

static struct value *add_row(const struct costs *costs, struct section *section, const char *name,
                             struct amount amount)
{
    struct arena *arena = costs->report->arena;
    struct finding *finding = finding_add(costs->report, section, (struct link){0});
    double all = weight_of(costs, costs->all.total);
    finding->weight = weight_of(costs, amount);
    value_put_text(arena, finding->data, section->columns->key, name);
    value_put_number(arena, finding->data, "gpu-minutes", minutes(amount.gpu));
    value_put_number(arena, finding->data, "minutes", minutes(amount.runner));
    value_put_number(arena, finding->data, "share",
                     all ? number_rounded(finding->weight / all) : 0);
    return finding->data;
}

static void add_entries(const struct costs *costs, struct section description,
                        const struct cost_entries *entries)
{
    struct arena *arena = costs->report->arena;
    struct section *section = section_add(costs->report, description);
    array_each (entry, entries) {
        if (!entry->total.runner)
            continue;
        struct value *data = add_row(costs, section, entry->name, entry->total);
        if (entry->seconds) {
            value_put_number(arena, data, "runs", (double)entry->count);
            value_put_number(arena, data, "seconds",
                             number_rounded(entry->seconds / (double)entry->count));
        } else if (entry->count) {
            value_put_number(arena, data, "jobs", (double)entry->count);
            for (int purpose = 0; purpose < PURPOSES; purpose++)
                value_put_number(arena, data, purpose_names[purpose],
                                 minutes(weight_of(costs, entry->on[purpose])));
        }
    }
    section_sort(section, NULL);
}

static void add_sections(struct costs *costs)
{
    struct report *report = costs->report;
    const struct strings *ids = &report->timeline.archive->tests;
    for (size_t test = WHOLE_CELL + 1; test < ids->count; test++) {
        SCOPED_ARENA(scratch);
        struct cost_entry *entry = &costs->tests[test];
        const char *id = entry->name = ids->items[test];
        const char *end = strstr(id, "::") ?: id + strlen(id);
        if (!entry->count)
            continue;
        struct cost_entry *suite = entry_named(report->arena, &costs->suites,
                                               arena_copy(&scratch, id, (size_t)(end - id)));
        suite->total.runner += entry->total.runner;
        suite->total.gpu += entry->total.gpu;
    }
    struct section *purposes = section_add(
        report, (struct section){"purposes", "By purpose", TONE_PLAIN, purpose_columns});
    for (int purpose = 0; purpose < PURPOSES; purpose++)
        add_row(costs, purposes, purpose_names[purpose], costs->all.on[purpose]);
    add_entries(costs, (struct section){"cells", "By cell", TONE_PLAIN, cell_columns},
                &costs->cells);
    add_entries(costs, (struct section){"models", "By GPU model", TONE_PLAIN, model_columns},
                &costs->models);
    add_entries(costs, (struct section){"suites", "By suite", TONE_PLAIN, suite_columns},
                &costs->suites);
    add_entries(costs,
                (struct section){"tests", "By test", TONE_PLAIN, test_columns, .truncated = true},
                &(struct cost_entries){costs->tests, ids->count});
}

static void summarise(const struct costs *costs, double since, size_t runs)
{
    struct report *report = costs->report;
    struct arena *arena = report->arena;
    SCOPED_BUFFER(text);
    buffer_format(&text, "%.1f GPU minutes and %.1f runner minutes, in %zu job%s of %zu run%s.",
                  costs->all.total.gpu / 60, costs->all.total.runner / 60, costs->all.count,
                  text_plural(costs->all.count), runs, text_plural(runs));
    if (costs->untimed.runner)
        buffer_format(&text, " For %.0f%% of that, the history has no times of single tests.",
                      100 * weight_of(costs, costs->untimed) / weight_of(costs, costs->all.total));
    report->topic = arena_format(arena, "Cost since %s", timestamp_date(arena, since));
    report->summary = buffer_keep(&text, arena);
    report->data = value_map(arena);
    value_put_text(arena, report->data, "since", timestamp_text(arena, since));
    value_put_number(arena, report->data, "runs", (double)runs);
    value_put_number(arena, report->data, "gpu-minutes", minutes(costs->all.total.gpu));
    value_put_number(arena, report->data, "minutes", minutes(costs->all.total.runner));
    value_put_number(arena, report->data, "untimed-gpu-minutes", minutes(costs->untimed.gpu));
}

struct report cost_report(const struct report *source, double since)
{
    struct report report = {source->arena, source->timeline};
    struct archive *archive = report.timeline.archive;
    struct costs costs = {
        &report, .tests = arena_new_array(report.arena, struct cost_entry, archive->tests.count)};
    struct matrix_runs runs = {0};
    array_each (run, &archive->runs) {
        if ((*run)->started < since)
            continue;
        archive_load_run(archive, *run, NULL);
        array_push(report.arena, &runs, *run);
        array_each (result, &(*run)->results)
            if ((*result)->device)
                entry_named(report.arena, &costs.cells, (*result)->name)->known = *result;
    }
    array_each (run, &runs)
        array_each (result, &(*run)->results)
            if ((*result)->job.seconds > 0)
                add_job(&costs, *result);
    add_sections(&costs);
    summarise(&costs, since, runs.count);
    return report;
}
