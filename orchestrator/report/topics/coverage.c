#include "orchestrator/report/topics/coverage.h"

#include "base/text.h"
#include "orchestrator/report/section.h"

#define NO_REASON "(no reason given)"

static const struct column skip_columns[] = {
    {"value", "on", COLUMN_NAME},
    {"reason", "why", COLUMN_TEXT},
    {"count", "tests", COLUMN_NUMBER},
    {"groups", "in", COLUMN_NAME},
    {0},
};

static const struct column nowhere_columns[] = {
    {"test", "test", COLUMN_NAME},
    {"reasons", "why", COLUMN_TEXT},
    {0},
};

static const struct column source_columns[] = {
    {"cell", "cell", COLUMN_NAME},
    {"date", "as of", COLUMN_TEXT},
    {0},
};

struct coverage {
    struct report *report;
    const struct groups *groups;
    const struct strings *ids;
    struct slices slices;
};

static void count_mark(struct tally *tally, enum mark mark)
{
    tally->quarantined += mark == MARK_QUARANTINE_FAILED;
    tally->of[mark == MARK_NOT_RUN     ? TEST_NOT_RUN
              : mark == MARK_SKIPPED   ? TEST_SKIPPED
              : mark == MARK_FLAKY     ? TEST_FLAKY
              : mark_has_failure(mark) ? TEST_FAILED
                                       : TEST_PASSED]++;
}

/* Values may be any text, so a row has them under their numbers. */
static const struct column *group_columns(const struct coverage *coverage)
{
    struct arena *arena = coverage->report->arena;
    struct ARRAY_OF(struct column) columns = {0};
    array_push(arena, &columns, {"group", "group", COLUMN_NAME});
    array_push(arena, &columns, {"count", "tests", COLUMN_NUMBER});
    for (size_t i = 0; i < coverage->slices.count; i++)
        array_push(arena, &columns,
                   {arena_format(arena, "%zu", i), coverage->slices.items[i].value, COLUMN_TEXT});
    return columns.items;
}

/* `tallies` has one for each slice. */
static void add_group(const struct coverage *coverage, struct section *section, const char *name,
                      size_t count, const struct tally *tallies)
{
    struct arena *arena = coverage->report->arena;
    struct finding *finding = finding_add(coverage->report, section, (struct link){0});
    value_put_text(arena, finding->data, "group", name);
    value_put_number(arena, finding->data, "count", (double)count);
    struct value *row = value_copy(arena, finding->data);
    struct value *on = value_map(arena);
    on->exact_keys = true;
    for (size_t i = 0; i < coverage->slices.count; i++) {
        struct value *counts = value_map(arena);
        for (int status = 0; status < TEST_STATUSES; status++)
            value_put_number(arena, counts, test_status_names[status],
                             (double)tallies[i].of[status]);
        value_put(arena, on, coverage->slices.items[i].value, counts);
        value_put_text(arena, row, arena_format(arena, "%zu", i), tally_text(arena, &tallies[i]));
    }
    value_put(arena, finding->data, "on", on);
    finding->row = row;
}

/* Returns how many tests there are. */
static size_t add_groups(const struct coverage *coverage)
{
    SCOPED_ARENA(scratch);
    const struct groups *groups = coverage->groups;
    size_t width = coverage->slices.count, total = 0;
    struct tally *tallies = arena_new_array(&scratch, struct tally, groups->names.count * width);
    size_t *counts = arena_new_array(&scratch, size_t, groups->names.count);
    for (size_t test = WHOLE_CELL + 1; test < coverage->ids->count; test++) {
        bool listed = false;
        for (size_t i = 0; i < width; i++) {
            enum mark mark = (unsigned char)coverage->slices.items[i].marks[test];
            if (mark != MARK_NONE)
                count_mark(&tallies[groups->of[test] * width + i], mark);
            listed |= mark != MARK_NONE;
        }
        counts[groups->of[test]] += listed;
        total += listed;
    }
    struct section *section =
        section_add(coverage->report,
                    (struct section){"groups", "Groups", TONE_PLAIN, group_columns(coverage)});
    for (size_t group = 0; group < groups->names.count; group++)
        if (counts[group])
            add_group(coverage, section, groups->names.items[group], counts[group],
                      &tallies[group * width]);
    return total;
}

static const char *reason_of(const struct coverage *coverage, const struct slice *slice,
                             size_t test)
{
    const char *reason = archive_text(coverage->report->timeline.archive, slice->reasons[test]);
    return slice->marks[test] == MARK_NOT_RUN ? "(not run)" : *reason ? reason : NO_REASON;
}

static void add_once(struct arena *arena, struct strings *list, const char *text)
{
    if (text_index(text, list->items) < 0)
        array_push(arena, list, text);
}

static void add_skips(const struct coverage *coverage, struct section *section,
                      const struct slice *slice)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = coverage->report->arena;
    size_t count = coverage->ids->count;
    char *left = memcpy(arena_allocate(&scratch, count), slice->marks, count);
    for (size_t first = WHOLE_CELL + 1; first < count; first++) {
        if (left[first] != MARK_SKIPPED)
            continue;
        struct strings tests = {0}, groups = {0};
        for (size_t test = first; test < count; test++) {
            if (left[test] != MARK_SKIPPED || slice->reasons[test] != slice->reasons[first])
                continue;
            left[test] = MARK_NONE;
            array_push(&scratch, &tests, coverage->ids->items[test]);
            add_once(&scratch, &groups, coverage->groups->names.items[coverage->groups->of[test]]);
        }
        struct value *data = finding_add(coverage->report, section, (struct link){0})->data;
        value_put_text(arena, data, "value", slice->value);
        value_put_text(arena, data, "reason", reason_of(coverage, slice, first));
        value_put_number(arena, data, "count", (double)tests.count);
        value_put(arena, data, "groups", value_from_strings(arena, &groups));
        value_put(arena, data, "tests", value_from_strings(arena, &tests));
    }
}

static size_t add_nowhere(const struct coverage *coverage)
{
    struct arena *arena = coverage->report->arena;
    struct section *section =
        section_add(coverage->report, (struct section){"nowhere", "Tests that run nowhere",
                                                       TONE_WARNING, nowhere_columns});
    for (size_t test = WHOLE_CELL + 1; test < coverage->ids->count; test++) {
        SCOPED_ARENA(scratch);
        struct strings reasons = {0};
        bool ran = false;
        array_each (slice, &coverage->slices) {
            if (slice->marks[test] == MARK_SKIPPED || slice->marks[test] == MARK_NOT_RUN)
                add_once(&scratch, &reasons, reason_of(coverage, slice, test));
            ran |= mark_is_verdict(slice->marks[test]);
        }
        if (ran || !reasons.count)
            continue;
        struct value *data = finding_add(coverage->report, section, (struct link){0})->data;
        value_put_text(arena, data, "test", coverage->ids->items[test]);
        value_put(arena, data, "reasons", value_from_strings(arena, &reasons));
    }
    return section->findings.count;
}

static void add_sources(struct report *report, const struct latest_marks_list *all_latest)
{
    struct section *section =
        section_add(report, (struct section){"earlier", "Cells with results from earlier runs",
                                             TONE_WARNING, source_columns});
    array_each (latest, all_latest) {
        if (latest->from == report->timeline.last)
            continue;
        struct value *data = finding_add(report, section, (struct link){0})->data;
        value_put_text(report->arena, data, "cell", latest->track->name);
        value_put_text(report->arena, data, "date", run_date(report, latest->from));
        value_put(report->arena, data, "run", run_to_value(report, latest->from));
    }
}

struct report coverage_table(const struct report *source, const char *axis,
                             const struct groups *groups)
{
    struct arena *arena = source->arena;
    struct report report = {arena, source->timeline};
    struct latest_marks_list all_latest = coverage_latest_marks(&report);
    struct coverage coverage = {&report, groups, &report.timeline.archive->tests,
                                coverage_slices(&report, &all_latest, axis)};

    size_t total = add_groups(&coverage);
    size_t nowhere = add_nowhere(&coverage);
    struct section *skips = section_add(
        &report, (struct section){"skips", "Reasons for skips", TONE_WARNING, skip_columns});
    struct value *values = value_list(arena);
    array_each (slice, &coverage.slices) {
        add_skips(&coverage, skips, slice);
        value_append(arena, values, value_string(arena, slice->value));
    }
    section_sort(skips, "count");
    add_sources(&report, &all_latest);

    report.topic = arena_format(arena, "Coverage by %s", axis ?: "cell");
    report.summary =
        arena_format(arena, "In %s: %zu test%s on %zu cell%s, with %zu running nowhere.",
                     report_run_title(&report, report.timeline.last), total, text_plural(total),
                     all_latest.count, text_plural(all_latest.count), nowhere);
    report.data = value_map(arena);
    value_put(arena, report.data, "run", run_to_value(&report, report.timeline.last));
    value_put(arena, report.data, "by", value_string(arena, axis));
    value_put(arena, report.data, "values", values);
    return report;
}
