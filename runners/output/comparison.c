#include "runners/output/comparison.h"

#include <math.h>

#include "base/clock.h"
#include "base/terminal/table.h"
#include "base/text.h"
#include "runners/output/metrics.h"

enum { ROWS_SHOWN = 30 };

const char *const comparison_headings[COMPARISON_COLUMNS] = {"test",   "metric",   "old",    "new",
                                                             "change", "interval", "finding"};

const char *comparison_percent(struct arena *arena, double ratio)
{
    return isfinite(ratio) ? arena_format(arena, "%+.1f%%", 100 * (ratio - 1)) : "";
}

static const char *amount(struct arena *arena, const struct value *entry, const char *side)
{
    struct metric metric = {.unit = value_get_text(entry, "unit", ""),
                            .value = value_get_number(entry, side, NAN),
                            .spread = NAN};
    return isnan(metric.value) ? "" : metrics_text(arena, &metric);
}

static const char *interval(struct arena *arena, const struct value *entry)
{
    const char *low = comparison_percent(arena, value_get_number(entry, "low", NAN));
    const char *high = comparison_percent(arena, value_get_number(entry, "high", NAN));
    return *low && *high ? arena_format(arena, "%s to %s", low, high) : "";
}

static struct comparison_row row_of(struct arena *arena, const struct value *entry,
                                    const char *finding, enum style style)
{
    return (struct comparison_row){
        {arena_format(arena, "%.300s", value_get_text(entry, "test", "")),
         arena_format(arena, "%.300s", value_get_text(entry, "metric", "")),
         amount(arena, entry, "old"), amount(arena, entry, "new"),
         comparison_percent(arena, value_get_number(entry, "ratio", NAN)), interval(arena, entry),
         finding},
        entry,
        style};
}

static bool is(const struct value *entry, const char *finding)
{
    return text_equal(value_get_text(entry, "finding", ""), finding);
}

struct comparison_rows comparison_rows(struct arena *arena, const struct value *comparison)
{
    const struct values *entries = value_get_items(comparison, "against");
    const struct value *summary = value_get(comparison, "comparison");
    struct comparison_rows rows = {0};
    array_each (entry, entries)
        if (is(*entry, "worse"))
            array_push(arena, &rows, row_of(arena, *entry, "worse", STYLE_RED));
    array_each (entry, entries)
        if (is(*entry, "better"))
            array_push(arena, &rows, row_of(arena, *entry, "better", STYLE_GREEN));
    array_each (entry, value_get_items(summary, "only-old"))
        array_push(arena, &rows, row_of(arena, *entry, "only old", STYLE_DIM));
    array_each (entry, value_get_items(summary, "only-new"))
        array_push(arena, &rows, row_of(arena, *entry, "only new", STYLE_DIM));
    array_each (entry, entries)
        if (is(*entry, "unclear"))
            array_push(arena, &rows, row_of(arena, *entry, "unclear", STYLE_DIM));
    return rows;
}

const char *comparison_unjudged(struct arena *arena, const struct value *comparison)
{
    const struct value *summary = value_get(comparison, "comparison");
    size_t count =
        value_get_items(summary, "only-old")->count + value_get_items(summary, "only-new")->count;
    array_each (entry, value_get_items(comparison, "against"))
        count += is(*entry, "unclear") && isnan(value_get_number(*entry, "low", NAN)) &&
                 isnan(value_get_number(*entry, "high", NAN));
    return count ? arena_format(arena, "; %zu metric%s not judged", count, text_plural(count)) : "";
}

const char *comparison_headline(struct arena *arena, const struct value *comparison)
{
    static const char *const findings[] = {"worse", "better", "unclear"};
    const struct value *summary = value_get(comparison, "comparison");
    SCOPED_BUFFER(counts);
    for (size_t i = 0; i < COUNT_OF(findings); i++) {
        size_t count = 0;
        array_each (entry, value_get_items(comparison, "against"))
            count += is(*entry, findings[i]);
        if (count)
            buffer_join(&counts, ", ", arena_format(arena, "%zu %s", count, findings[i]));
    }
    double mean = value_get_number(summary, "geometric-mean", NAN);
    if (mean > 0)
        buffer_format(&counts, "; geometric mean %.3f (above 1 is worse)", mean);

    const char *ref = value_get_text(summary, "ref", "");
    const char *commit = value_get_text(summary, "commit", ref);
    const char *name = text_starts_with(commit, ref)
                           ? arena_format(arena, "%.9s", commit)
                           : arena_format(arena, "%.100s (%.9s)", ref, commit);
    double rounds = value_get_number(summary, "rounds", 0);
    if (!counts.length)
        return arena_format(arena, "against %s: no metric was compared", name);
    return arena_format(arena, "against %s, %.0f round%s in %s: %s%s", name, rounds,
                        rounds == 1 ? "" : "s",
                        duration_text(arena, value_get_number(summary, "seconds", 0)), counts.bytes,
                        comparison_unjudged(arena, comparison));
}

void comparison_print(const struct value *comparison, bool whole, struct terminal *terminal)
{
    SCOPED_ARENA(scratch);
    struct comparison_rows rows = comparison_rows(&scratch, comparison);
    struct table table = {.arena = &scratch};
    table_start_row(&table);
    for (int column = 0; column < COMPARISON_COLUMNS; column++)
        table_add(&table, STYLE_DIM, comparison_headings[column]);
    size_t shown = 0;
    array_each (row, &rows) {
        if (!whole && shown >= ROWS_SHOWN && row->style == STYLE_DIM)
            break;
        shown++;
        table_start_row(&table);
        for (int column = 0; column < COMPARISON_COLUMNS; column++)
            table_add(&table, column == COMPARISON_COLUMNS - 1 ? row->style : STYLE_PLAIN,
                      row->texts[column]);
    }
    terminal_print(terminal, STYLE_BOLD, "  %s\n", comparison_headline(&scratch, comparison));
    if (shown)
        table_print(&table, terminal, "    ");
    if (shown < rows.count)
        terminal_print(terminal, STYLE_DIM, "    and %zu more, which result.json has\n",
                       rows.count - shown);
}
