#include "runners/output/metrics.h"

#include <math.h>

#include "base/data/document.h"
#include "base/data/json.h"
#include "base/file.h"
#include "base/text.h"
#include "results/json.h"

static bool read_metric(struct arena *arena, const char *line, struct metric *metric)
{
    SCOPED_ARENA(scratch);
    struct error error;
    const struct value *map =
        json_parse(&scratch, line, strlen(line), (struct position){0}, &error);
    /* Its author is there to be told, and a rate that is taken for a time is judged backwards. */
    return result_json_get_metric(arena, map, metric) &&
           (metric->higher_is_better || text_equal(value_get_text(map, "better", ""), "lower"));
}

/* With four significant digits and all whole ones, and no exponent unless it is far from 1. */
static const char *spell(struct arena *arena, double number)
{
    double magnitude = floor(log10(fabs(number)));
    if (fabs(magnitude) > 12)
        return arena_format(arena, "%.4g", number);
    char *text = arena_format(arena, "%.*f", (int)fmax(0, 3 - magnitude), number);
    for (char *last = text + strlen(text) - 1; strchr(text, '.') && strchr("0.", *last);)
        *last-- = '\0';
    return text;
}

const char *metrics_text(struct arena *arena, const struct metric *metric)
{
    bool joined = text_index(metric->unit, (const char *const[]){"", "x", "%", NULL}) >= 0;
    const char *text =
        arena_format(arena, "%s%s%s", spell(arena, metric->value), joined ? "" : " ", metric->unit);
    double percent = 100 * fabs(metric->spread / metric->value);
    return isfinite(percent) ? arena_format(arena, "%s +/- %.1f%%", text, percent) : text;
}

void metrics_print(const struct test *test, struct terminal *terminal)
{
    SCOPED_ARENA(scratch);
    if (!test->details.metrics.count)
        return;
    terminal_print(terminal, STYLE_DIM, "  measured ");
    terminal_print(terminal, STYLE_PLAIN, "%s", test->id);
    array_each (metric, &test->details.metrics)
        terminal_print(terminal, STYLE_PLAIN, "%s %s %s",
                       metric == test->details.metrics.items ? ":" : ",", metric->name,
                       metrics_text(&scratch, metric));
    terminal_print(terminal, STYLE_PLAIN, "\n");
}

struct metrics metrics_read(struct run *run, const char *path, const char *id, bool keep)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(text);
    struct error error;
    struct metrics metrics = {0};
    if (!file_exists(path))
        return metrics;
    if (keep && !document_read_text(path, &text, &error))
        run_note(run, "%s: its metrics were left out: %s", id, error.message);
    unlink(path);

    size_t refused = 0;
    struct strings lines = text_split(&scratch, buffer_text(&text), "\r\n");
    array_each (line, &lines) {
        struct metric metric;
        if (read_metric(run->arena, *line, &metric))
            array_push(run->arena, &metrics, metric);
        else if (*text_trim(&scratch, *line))
            refused++;
    }
    if (refused)
        run_note(run,
                 "%s: %zu line%s of its metrics %s left out; each must be like "
                 "{\"name\": \"time\", \"value\": 1.5, \"unit\": \"us\", \"better\": \"lower\"}",
                 id, refused, text_plural(refused), refused == 1 ? "was" : "were");
    return metrics;
}
