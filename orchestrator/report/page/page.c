#include "orchestrator/report/page/page.h"

#include "base/data/json.h"
#include "base/text.h"
#include "orchestrator/report/page/data.h"
#include "orchestrator/report/topics/cost.h"

static const char skeleton[] = {
#include "orchestrator/report/page/page.html.bytes"
};

/* Each file in these two ends with a NUL. A module comes after those that it needs to load. */
/* clang-format off */
static const char styles[] = {
#include "orchestrator/report/page/style/base.css.bytes"
    ,
#include "orchestrator/report/page/style/squares.css.bytes"
    ,
#include "orchestrator/report/page/style/parts.css.bytes"
    ,
#include "orchestrator/report/page/style/tables.css.bytes"
    ,
#include "orchestrator/report/page/style/plots.css.bytes"
};
static const char modules[] = {
#include "orchestrator/report/page/script/dom.js.bytes"
    ,
#include "orchestrator/report/page/script/words.js.bytes"
    ,
#include "orchestrator/report/page/script/data.js.bytes"
    ,
#include "orchestrator/report/page/script/address.js.bytes"
    ,
#include "orchestrator/report/page/script/names.js.bytes"
    ,
#include "orchestrator/report/page/script/widgets.js.bytes"
    ,
#include "orchestrator/report/page/script/lists.js.bytes"
    ,
#include "orchestrator/report/page/script/filters.js.bytes"
    ,
#include "orchestrator/report/page/script/plot.js.bytes"
    ,
#include "orchestrator/report/page/script/charts.js.bytes"
    ,
#include "orchestrator/report/page/script/grid.js.bytes"
    ,
#include "orchestrator/report/page/script/findings.js.bytes"
    ,
#include "orchestrator/report/page/views/overview.js.bytes"
    ,
#include "orchestrator/report/page/views/machines.js.bytes"
    ,
#include "orchestrator/report/page/views/run.js.bytes"
    ,
#include "orchestrator/report/page/views/test.js.bytes"
    ,
#include "orchestrator/report/page/views/tests.js.bytes"
    ,
#include "orchestrator/report/page/views/search.js.bytes"
    ,
#include "orchestrator/report/page/views/benchmarks.js.bytes"
    ,
#include "orchestrator/report/page/views/coverage.js.bytes"
    ,
#include "orchestrator/report/page/views/cost.js.bytes"
    ,
#include "orchestrator/report/page/script/main.js.bytes"
};
/* clang-format on */

void data_add_json(struct buffer *page, const struct value *value)
{
    SCOPED_BUFFER(json);
    json_add(&json, value, JSON_ONE_LINE);
    for (const char *text = json.bytes; *text;) {
        size_t length = strcspn(text, "<");
        buffer_add(page, text, length);
        buffer_add_text(page, text[length] ? "\\u003c" : "");
        text += length + (text[length] != '\0');
    }
}

void data_add_text(struct buffer *page, const char *text)
{
    const char *end = text;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\' && *end != '<')
        end++;
    if (*end) {
        data_add_json(page, &(struct value){VALUE_STRING, .text = text});
        return;
    }
    buffer_add_byte(page, '"');
    buffer_add(page, text, (size_t)(end - text));
    buffer_add_byte(page, '"');
}

void data_start_item(struct buffer *page)
{
    buffer_add_text(page, page->bytes[page->length - 1] == '[' ? "" : ",");
}

void data_add_item(struct buffer *page, const struct value *value)
{
    data_start_item(page);
    data_add_json(page, value);
}

void data_open_item(struct buffer *page, const struct value *map, const char *key)
{
    data_add_item(page, map);
    buffer_truncate(page, page->length - strlen("}"));
    buffer_format(page, ",\n\"%s\": [", key);
}

static void add_data(const struct report *report, const struct page_options *options,
                     struct buffer *page)
{
    struct arena *arena = report->arena;
    const struct timeline *timeline = &report->timeline;
    struct report cost = cost_report(report, options->since);
    struct value *head = value_map(arena);
    value_put_text(arena, head, "verdict", report_verdict(report));
    value_put_text(arena, head, "title", report_run_title(report, timeline->last));
    value_put_text(arena, head, "headline", report_headline(report));
    value_put_text(arena, head, "news", report->change_summary);
    if (timeline->base != NO_RUN)
        value_put_text(arena, head, "base", report_run_title(report, timeline->base));
    value_put_text(arena, head, "axis", options->axis);
    value_put_text(arena, head, "costTitle", cost.topic);
    value_put_text(arena, head, "costSummary", cost.summary);
    buffer_add_text(page, "{\"head\": ");
    data_add_json(page, head);
    data_add_sections(report, "sections", page);
    data_add_sections(&cost, "cost", page);
    data_add_tests(report, &options->groups, page);
    data_add_cells(report, page);
    ptrdiff_t oldest = data_add_runs(report, page);
    data_add_series(report, page);
    data_add_times(timeline, oldest, page);
    data_add_attempts(report, oldest, page);
    buffer_add_text(page, "}");
}

/* The modules become one, so their imports and exports go. No two may define one name. */
static void add_module(struct buffer *page, const char *source)
{
    while (*source) {
        if (text_starts_with(source, "import "))
            source = strchr(source, ';') + 1;
        if (text_starts_with(source, "export "))
            source += strlen("export ");
        size_t length = strcspn(source, "\n");
        length += source[length] != '\0';
        buffer_add(page, source, length);
        source += length;
    }
}

/* Adds the skeleton up to a slot, and returns what follows that. */
static const char *add_up_to(struct buffer *page, const char *rest, const char *slot)
{
    const char *place = strstr(rest, slot);
    buffer_add(page, rest, (size_t)(place - rest));
    return place + strlen(slot);
}

void page_add(const struct report *report, const struct page_options *options, struct buffer *page)
{
    const char *rest = add_up_to(page, skeleton, "/* style */");
    for (const char *file = styles; file < styles + sizeof styles; file += strlen(file) + 1)
        buffer_add_text(page, file);
    rest = add_up_to(page, rest, "/* data */");
    add_data(report, options, page);
    rest = add_up_to(page, rest, "/* script */");
    for (const char *file = modules; file < modules + sizeof modules; file += strlen(file) + 1)
        add_module(page, file);
    buffer_add_text(page, rest);
}
