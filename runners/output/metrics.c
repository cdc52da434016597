#include "runners/output/metrics.h"

#include <math.h>

#include "base/data/document.h"
#include "base/data/json.h"
#include "base/file.h"
#include "base/text.h"
#include "results/json.h"
#include "results/metrics/benchmarks.h"

enum { LARGEST_FILE = 256 << 20, MOST_ON_A_LINE = 4 };

static bool read_metric(struct arena *arena, const char *line, struct metric *metric)
{
    SCOPED_ARENA(scratch);
    struct error error;
    const struct value *map =
        json_parse(&scratch, line, strlen(line), (struct position){0}, &error);
    /* `better` is required, because a rate that is taken for a time would be judged backwards. */
    return result_json_get_metric(arena, map, metric) &&
           (metric->higher_is_better || text_equal(value_get_text(map, "better", ""), "lower"));
}

/* With four significant digits and all whole ones, and no exponent unless it is far from 1. */
static const char *format_number(struct arena *arena, double number)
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
    const char *text = arena_format(arena, "%s%s%s", format_number(arena, metric->value),
                                    joined ? "" : " ", metric->unit);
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
    bool is_long = test->details.metrics.count > MOST_ON_A_LINE;
    array_each (metric, &test->details.metrics)
        terminal_print(terminal, STYLE_PLAIN, "%s %s %s",
                       is_long                                 ? "\n   "
                       : metric == test->details.metrics.items ? ":"
                                                               : ",",
                       metric->name, metrics_text(&scratch, metric));
    terminal_print(terminal, STYLE_PLAIN, "\n");
}

/* Names each metric after its benchmark. Returns the documents that no benchmark tool wrote. */
static struct strings take_benchmarks(struct run *run, struct arena *scratch, const char *text,
                                      const char *id, struct test_details *details)
{
    struct benchmarks benchmarks = {0};
    struct strings others = {0};
    struct error error;
    if (!benchmarks_read(scratch, text, "its benchmarks' file", &benchmarks, &others, &error))
        run_note(run, "%s: metrics were left out: %s", id, error.message);
    array_each (benchmark, &benchmarks.list) {
        if (benchmark->error) {
            const char *message = arena_format(run->arena, "%s: %s reported an error: %s", id,
                                               benchmark->name, benchmark->error);
            run_note(run, "%s", message);
            details->benchmark_error = details->benchmark_error ?: message;
        }
        array_each (metric, &benchmark->metrics) {
            metric->name = arena_format(run->arena, "%s %s", benchmark->name, metric->name);
            metric->unit = arena_string(run->arena, metric->unit);
            array_push(run->arena, &details->metrics, *metric);
        }
    }
    return others;
}

/* A tool's file may hold every sample, and so be larger than document_read_text allows. */
static bool read_text(const char *path, struct buffer *text, struct error *error)
{
    if (!file_read(path, LARGEST_FILE, text, error))
        return false;
    if (*buffer_text(text) == '{' && benchmarks_are_in(text->bytes))
        return true;
    buffer_truncate(text, 0);
    return document_read_text(path, text, error);
}

void metrics_read(struct run *run, const char *path, const char *id, bool keep,
                  struct test_details *details)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(text);
    struct error error;
    if (!file_exists(path))
        return;
    if (keep && !read_text(path, &text, &error)) {
        run_note(run, "%s: its metrics were left out: %s", id, error.message);
        buffer_truncate(&text, 0);
    }
    unlink(path);

    size_t refused = 0;
    bool is_from_tool = benchmarks_are_in(buffer_text(&text));
    struct strings lines = is_from_tool ? take_benchmarks(run, &scratch, text.bytes, id, details)
                                        : text_split(&scratch, buffer_text(&text), "\r\n");
    array_each (line, &lines) {
        struct metric metric;
        if (read_metric(run->arena, *line, &metric))
            array_push(run->arena, &details->metrics, metric);
        else if (*text_trim(&scratch, *line))
            refused++;
    }
    if (refused && !text_ends_with(path, GOOGLE_BENCHMARK_FILE))
        run_note(run,
                 "%s: %zu line%s of its metrics %s left out; each must be like "
                 "{\"name\": \"time\", \"value\": 1.5, \"unit\": \"us\", \"better\": \"lower\"}",
                 id, refused, text_plural(refused), refused == 1 ? "was" : "were");
}
