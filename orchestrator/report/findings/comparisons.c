/* What `against` found in the cells of a run that has just been read. The history keeps none. */
#include "orchestrator/report/findings/findings.h"

#include "runners/output/comparison.h"

static const struct column summary_columns[] = {
    {"cell", "cell", COLUMN_NAME},
    {"outcome", "outcome", COLUMN_TEXT},
    {0},
};

/* In the order of a comparison's texts, after the cell. */
static const struct column metric_columns[] = {
    {"cell", "cell", COLUMN_NAME},
    {"test", "test", COLUMN_NAME},
    {"metric", "metric", COLUMN_NAME},
    {"old", "old", COLUMN_TEXT},
    {"new", "new", COLUMN_TEXT},
    {"change", "change", COLUMN_TEXT},
    {"interval", "interval", COLUMN_TEXT},
    {"finding", "finding", COLUMN_TEXT},
    {0},
};

static struct finding *add(struct report *report, struct section *section, const char *cell,
                           const struct value *data)
{
    struct finding *finding = finding_add(report, section, (struct link){0});
    value_put_text(report->arena, finding->data, "cell", cell);
    value_put_all(report->arena, finding->data, data);
    return finding;
}

static void add_metric(struct report *report, struct section *section, const char *cell,
                       const struct comparison_row *row)
{
    struct value *texts = value_map(report->arena);
    value_put_text(report->arena, texts, "cell", cell);
    for (int column = 0; column < COMPARISON_COLUMNS; column++)
        value_put_text(report->arena, texts, metric_columns[column + 1].key, row->texts[column]);
    struct finding *finding = add(report, section, cell, row->entry);
    finding->row = texts;
    finding->weight = row->style == STYLE_RED ? 2 : row->style == STYLE_GREEN;
}

void find_comparisons(struct report *report)
{
    struct arena *arena = report->arena;
    struct section *summaries =
        section_add(report, (struct section){"comparisons", "Compared with another commit",
                                             TONE_PLAIN, summary_columns});
    struct section *both =
        section_add(report, (struct section){"against", "Metrics of both commits", TONE_PLAIN,
                                             metric_columns, true});
    struct section *one =
        section_add(report, (struct section){"unmatched-metrics", "Metrics of only one commit",
                                             TONE_PLAIN, metric_columns, true});
    for (size_t i = 0; report->given && i < report->given->results.count; i++) {
        const struct cell_result *result = report->given->results.items[i];
        if (!result->comparison || result->superseded)
            continue;
        const char *cell = cell_result_title(arena, result);
        struct finding *summary =
            add(report, summaries, cell, value_get(result->comparison, "comparison"));
        value_put_text(arena, summary->data, "outcome",
                       comparison_headline(arena, result->comparison));
        struct comparison_rows rows = comparison_rows(arena, result->comparison);
        array_each (row, &rows)
            add_metric(report, value_get(row->entry, "finding") ? both : one, cell, row);
    }
    section_sort(both, NULL);
}
