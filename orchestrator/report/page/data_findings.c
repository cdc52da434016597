/* The page's sections, and the metrics that it plots. */
#include "orchestrator/report/page/data.h"

#include <sys/param.h>

#include "base/text.h"
#include "orchestrator/report/section.h"

enum { FEWEST_FINDINGS = 10, MOST_FINDINGS = 300 };

static struct value *link_to_value(struct arena *arena, const struct link *link)
{
    struct value *map = value_map(arena);
    value_put_number(arena, map, "cell", (double)link->track->index);
    value_put_number(arena, map, "run", (double)link->run);
    value_put_number(arena, map, "test", (double)link->test);
    value_put_number(arena, map, "metric", (double)link->metric);
    return map;
}

/* The page lists the tests and the cells itself, so the facts that name a few are left out. */
static void put_texts(struct arena *arena, struct value *map, const struct finding *finding)
{
    struct value *facts = value_list(arena);
    struct value *tests = value_list(arena);
    const char *label = "";
    array_each (test, &finding->tests)
        value_append(arena, tests, value_number(arena, (double)*test));
    array_each (fact, &finding->facts) {
        label = *fact->label ? fact->label : label;
        if (text_equal(label, "tests") || text_equal(label, "cells"))
            continue;
        struct value *entry = value_map(arena);
        value_put_text(arena, entry, "label", label);
        value_put_text(arena, entry, "text", fact->text);
        value_append(arena, facts, entry);
    }
    value_put_text(arena, map, "title", finding->title);
    value_put_text(arena, map, "extent", finding->extent);
    value_put_text(arena, map, "log", finding->log);
    value_put_number(arena, map, "count", value_get_number(finding->data, "count", 1));
    value_put(arena, map, "tests", tests);
    value_put(arena, map, "facts", facts);
    if (value_get(finding->data, "cells"))
        value_put(arena, map, "cells", value_get(finding->data, "cells"));
}

static void add_finding(const struct section *section, const struct finding *finding,
                        struct buffer *page)
{
    SCOPED_ARENA(scratch);
    struct value *map =
        section->columns ? value_copy(&scratch, finding->data) : value_map(&scratch);
    if (!section->columns)
        put_texts(&scratch, map, finding);
    if (finding->link.track)
        value_put(&scratch, map, "link", link_to_value(&scratch, &finding->link));
    data_add_item(page, map);
}

static struct value *section_to_value(struct arena *arena, const struct section *section)
{
    static const char *const tones[] = {"bad", "warning", "good", "plain"};
    static const char *const types[] = {"name", "text", "number", "seconds", "share"};
    struct value *map = value_map(arena);
    struct value *columns = value_list(arena);
    for (const struct column *column = section->columns; column && column->key; column++) {
        struct value *entry = value_map(arena);
        value_put_text(arena, entry, "key", column->key);
        value_put_text(arena, entry, "heading", column->heading);
        value_put_text(arena, entry, "type", types[column->type]);
        if (column_is_used(section, column))
            value_append(arena, columns, entry);
    }
    value_put_text(arena, map, "key", section->key);
    value_put_text(arena, map, "title", section->title);
    value_put_text(arena, map, "tone", tones[section->tone]);
    value_put_number(arena, map, "count", (double)section->findings.count);
    if (section->columns)
        value_put(arena, map, "columns", columns);
    return map;
}

void data_add_sections(const struct report *report, const char *key, struct buffer *page)
{
    SCOPED_ARENA(scratch);
    buffer_format(page, ",\n\"%s\": [", key);
    array_each (entry, &report->sections) {
        const struct section *section = *entry;
        bool whole = section->tone == TONE_PLAIN && !section->truncated;
        data_open_item(page, section_to_value(&scratch, section), "findings");
        for (size_t i = 0; i < MIN(section->findings.count, MOST_FINDINGS); i++)
            if (whole || i < FEWEST_FINDINGS || page->length < END_OF_FINDINGS)
                add_finding(section, section->findings.items[i], page);
        buffer_add_text(page, "]}");
    }
    buffer_add_text(page, "]");
}

/* The values are one text, with a space between one run and the next. */
static void add_one_series(const struct series *series, struct buffer *page)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(values);
    ptrdiff_t run = series->points.items[0].run;
    struct value *map = link_to_value(
        &scratch, &(struct link){series->track, run, series->metric->test, series->number});
    array_each (point, &series->points) {
        for (; run < point->run; run++)
            buffer_add_byte(&values, ' ');
        buffer_format(&values, "%.5g", point->value);
    }
    value_put_text(&scratch, map, "name", series->metric->name);
    value_put_text(&scratch, map, "unit", series->metric->unit);
    value_put_text(&scratch, map, "better", series->metric->higher_is_better ? "higher" : "lower");
    value_put_text(&scratch, map, "trend", series->trend);
    value_put_number(&scratch, map, "step", (double)series->step);
    value_put_text(&scratch, map, "values", buffer_text(&values));
    data_add_item(page, map);
}

void data_add_series(const struct report *report, struct buffer *page)
{
    buffer_format(page, ",\n\"seriesCount\": %zu,\n\"series\": [", report->series.count);
    for (int changed = 1; changed >= 0; changed--)
        array_each (series, &report->series)
            if ((series->step != NO_RUN) == changed && page->length < END_OF_SERIES)
                add_one_series(series, page);
    buffer_add_text(page, "]");
}
