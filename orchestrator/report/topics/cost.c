#include "orchestrator/report/topics/cost.h"

#include <math.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "orchestrator/report/section.h"

#define NO_MODEL "(no GPU)"

enum purpose { FOR_TESTS, FOR_RERUNS, FOR_FAULTS, FOR_SETUP, FOR_OTHER, PURPOSES };
static const char *const purpose_names[] = {"tests", "reruns", "machine-faults", "set-up", "other"};

#define AMOUNT_COLUMNS                                                                             \
    {"gpu-minutes", "GPU min", COLUMN_NUMBER}, {"share", "share", COLUMN_SHARE},                   \
    {                                                                                              \
        "minutes", "runner min", COLUMN_NUMBER                                                     \
    }
#define JOB_COLUMNS                                                                                \
    AMOUNT_COLUMNS, {"jobs", "jobs", COLUMN_NUMBER}, {"reruns", "reruns", COLUMN_NUMBER},          \
        {"machine-faults", "machine faults", COLUMN_NUMBER},                                       \
    {                                                                                              \
        "set-up", "set-up", COLUMN_NUMBER                                                          \
    }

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

struct account {
    const char *name;
    struct amount total;
    struct amount on[PURPOSES];
    size_t count;                    /* of jobs, or of a test's runs */
    double seconds;                  /* a test's own, whatever ran beside it */
    const struct cell_result *known; /* a cell's latest result, for the tries that left none */
};
struct accounts ARRAY_OF(struct account);

struct books {
    struct report *report;
    struct account all;
    struct accounts cells, models, suites;
    struct account *tests; /* by number */
    struct amount untimed; /* of jobs whose tests' times are not kept */
};

static void charge(struct amount *amount, double seconds, int gpus)
{
    amount->runner += seconds;
    amount->gpu += seconds * gpus;
}

static struct account *account_named(struct arena *arena, struct accounts *accounts,
                                     const char *name)
{
    /* Tests come suite by suite, so the last is the likeliest. */
    for (size_t i = accounts->count; i--;)
        if (text_equal(accounts->items[i].name, name))
            return &accounts->items[i];
    array_push(arena, accounts, {arena_string(arena, name)});
    return &accounts->items[accounts->count - 1];
}

/* Tests that ran side by side share the job's time. Returns what one second of a test comes to. */
static double split(const struct books *books, const struct cell_result *result, double *seconds)
{
    struct test_time time = archive_test_time(books->report->timeline.archive, result);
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

static void charge_tests(struct books *books, const struct cell_result *result, double scale,
                         int gpus)
{
    SCOPED_ARENA(scratch);
    struct archive *archive = books->report->timeline.archive;
    double *seconds = arena_new_array(&scratch, double, archive->tests.count);
    if (!archive_times(archive, result, seconds) && tally_has_tested(&result->tally))
        charge(&books->untimed, result->job.seconds, gpus);
    for (size_t test = WHOLE_CELL + 1; test < archive->tests.count; test++) {
        struct account *account = &books->tests[test];
        charge(&account->total, seconds[test] * scale, gpus);
        account->seconds += seconds[test];
        account->count += seconds[test] > 0;
    }
}

static void charge_job(struct books *books, const struct cell_result *result)
{
    struct arena *arena = books->report->arena;
    struct account *cell = account_named(arena, &books->cells, result->name);
    const struct cell_result *known = result->device || !cell->known ? result : cell->known;
    struct account *accounts[] = {
        &books->all, cell,
        account_named(arena, &books->models,
                      known->gpus && known->device ? known->device : NO_MODEL)};
    double seconds[PURPOSES] = {0};
    charge_tests(books, result, split(books, result, seconds), known->gpus);
    for (size_t i = 0; i < COUNT_OF(accounts); i++) {
        accounts[i]->count++;
        charge(&accounts[i]->total, result->job.seconds, known->gpus);
        for (int purpose = 0; purpose < PURPOSES; purpose++)
            charge(&accounts[i]->on[purpose], seconds[purpose], known->gpus);
    }
}

/* Where no GPU was used at all, the runners' time is what there is to share out. */
static double weight_of(const struct books *books, struct amount amount)
{
    return books->all.total.gpu ? amount.gpu : amount.runner;
}

static double minutes(double seconds)
{
    return round(seconds / 60 * 1e4) / 1e4;
}

static struct value *add_row(const struct books *books, struct section *section, const char *name,
                             struct amount amount)
{
    struct arena *arena = books->report->arena;
    struct finding *finding = finding_add(books->report, section, (struct link){0});
    double all = weight_of(books, books->all.total);
    finding->weight = weight_of(books, amount);
    value_put_text(arena, finding->data, section->columns->key, name);
    value_put_number(arena, finding->data, "gpu-minutes", minutes(amount.gpu));
    value_put_number(arena, finding->data, "minutes", minutes(amount.runner));
    value_put_number(arena, finding->data, "share",
                     all ? number_rounded(finding->weight / all) : 0);
    return finding->data;
}

static void add_accounts(const struct books *books, struct section description,
                         const struct accounts *accounts)
{
    struct arena *arena = books->report->arena;
    struct section *section = section_add(books->report, description);
    array_each (account, accounts) {
        if (!account->total.runner)
            continue;
        struct value *data = add_row(books, section, account->name, account->total);
        if (account->seconds) {
            value_put_number(arena, data, "runs", (double)account->count);
            value_put_number(arena, data, "seconds",
                             number_rounded(account->seconds / (double)account->count));
        } else if (account->count) {
            value_put_number(arena, data, "jobs", (double)account->count);
            for (int purpose = 0; purpose < PURPOSES; purpose++)
                value_put_number(arena, data, purpose_names[purpose],
                                 minutes(weight_of(books, account->on[purpose])));
        }
    }
    section_sort(section, NULL);
}

static void add_sections(struct books *books)
{
    struct report *report = books->report;
    const struct strings *ids = &report->timeline.archive->tests;
    for (size_t test = WHOLE_CELL + 1; test < ids->count; test++) {
        SCOPED_ARENA(scratch);
        struct account *account = &books->tests[test];
        const char *id = account->name = ids->items[test];
        const char *end = strstr(id, "::") ?: id + strlen(id);
        if (!account->count)
            continue;
        struct account *suite = account_named(report->arena, &books->suites,
                                              arena_copy(&scratch, id, (size_t)(end - id)));
        suite->total.runner += account->total.runner;
        suite->total.gpu += account->total.gpu;
    }
    struct section *purposes = section_add(
        report, (struct section){"purposes", "By purpose", TONE_PLAIN, purpose_columns});
    for (int purpose = 0; purpose < PURPOSES; purpose++)
        add_row(books, purposes, purpose_names[purpose], books->all.on[purpose]);
    add_accounts(books, (struct section){"cells", "By cell", TONE_PLAIN, cell_columns},
                 &books->cells);
    add_accounts(books, (struct section){"models", "By GPU model", TONE_PLAIN, model_columns},
                 &books->models);
    add_accounts(books, (struct section){"suites", "By suite", TONE_PLAIN, suite_columns},
                 &books->suites);
    add_accounts(books,
                 (struct section){"tests", "By test", TONE_PLAIN, test_columns, .long_tail = true},
                 &(struct accounts){books->tests, ids->count});
}

static void summarise(const struct books *books, double since, size_t runs)
{
    struct report *report = books->report;
    struct arena *arena = report->arena;
    SCOPED_BUFFER(text);
    buffer_format(&text, "%.1f GPU minutes and %.1f runner minutes, in %zu job%s of %zu run%s.",
                  books->all.total.gpu / 60, books->all.total.runner / 60, books->all.count,
                  text_plural(books->all.count), runs, text_plural(runs));
    if (books->untimed.runner)
        buffer_format(&text, " For %.0f%% of that, the history has no times of single tests.",
                      100 * weight_of(books, books->untimed) / weight_of(books, books->all.total));
    report->topic = arena_format(arena, "Cost since %s", timestamp_date(arena, since));
    report->summary = buffer_keep(&text, arena);
    report->data = value_map(arena);
    value_put_text(arena, report->data, "since", timestamp_text(arena, since));
    value_put_number(arena, report->data, "runs", (double)runs);
    value_put_number(arena, report->data, "gpu-minutes", minutes(books->all.total.gpu));
    value_put_number(arena, report->data, "minutes", minutes(books->all.total.runner));
    value_put_number(arena, report->data, "untimed-gpu-minutes", minutes(books->untimed.gpu));
}

struct report cost_report(const struct report *source, double since)
{
    struct report report = {source->arena, source->timeline};
    struct archive *archive = report.timeline.archive;
    struct books books = {
        &report, .tests = arena_new_array(report.arena, struct account, archive->tests.count)};
    struct matrix_runs runs = {0};
    array_each (run, &archive->runs) {
        if ((*run)->started < since)
            continue;
        archive_fill(archive, *run, NULL);
        array_push(report.arena, &runs, *run);
        array_each (result, &(*run)->results)
            if ((*result)->device)
                account_named(report.arena, &books.cells, (*result)->name)->known = *result;
    }
    array_each (run, &runs)
        array_each (result, &(*run)->results)
            if ((*result)->job.seconds > 0)
                charge_job(&books, *result);
    add_sections(&books);
    summarise(&books, since, runs.count);
    return report;
}
