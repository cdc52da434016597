/* nvbench has a state for each device and each choice of axes, with its numbers as strings. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "results/metrics/benchmarks.h"

/* The means, which are what every version has. */
static const struct field {
    const char *tag, *noise_tag;
    const char *name, *unit;
    double scale;
    bool is_rate;
} fields[] = {
    {"nv/cold/time/gpu/mean", "nv/cold/time/gpu/stdev/relative", "time", "us", 1e6},
    {"nv/cpu_only/time/cpu/mean", "nv/cpu_only/time/cpu/stdev/relative", "time", "us", 1e6},
    {"nv/batch/time/gpu/mean", "", "batch-time", "us", 1e6},
    {"nv/cold/bw/global/bytes_per_second", "", "bandwidth", "GB/s", 1e-9, true},
    {"nv/cpu_only/bw/global/bytes_per_second", "", "bandwidth", "GB/s", 1e-9, true},
    {"nv/cold/bw/item_rate", "", "throughput", "Gitems/s", 1e-9, true},
    {"nv/cpu_only/bw/item_rate", "", "throughput", "Gitems/s", 1e-9, true},
};

static const struct value *find(const struct values *maps, const char *key, const char *text)
{
    array_each (map, maps)
        if (*text && text_equal(value_get_text(*map, key, ""), text))
            return *map;
    return NULL;
}

static double summary_of(const struct value *state, const char *tag)
{
    const struct value *summary = find(value_get_items(state, "summaries"), "tag", tag);
    const char *text =
        value_get_text(find(value_get_items(summary, "data"), "name", "value"), "value", "");
    char *end;
    double number = strtod(text, &end);
    return *text && !*end ? number : NAN;
}

static struct benchmark benchmark_of(struct arena *arena, const char *name,
                                     const struct value *state)
{
    const char *axes = value_get_text(state, "name", "");
    struct benchmark benchmark = {arena_format(arena, *axes ? "%s[%s]" : "%s", name, axes)};
    if (value_get_flag(state, "is_skipped"))
        benchmark.skipped = benchmarks_text(arena, state, "skip_reason") ?: "";
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        double value = field->scale * summary_of(state, field->tag);
        double spread = value * summary_of(state, field->noise_tag);
        if (!benchmark.skipped)
            benchmark_add(arena, &benchmark,
                          (struct metric){field->name, field->unit, value,
                                          isfinite(spread) ? spread : NAN, field->is_rate});
    }
    return benchmark;
}

bool nvbench_read(struct arena *arena, const struct value *root, struct benchmarks *benchmarks)
{
    const struct value *version =
        value_get(value_get(value_get(root, "meta"), "version"), "nvbench");
    const struct values *devices = value_get_items(root, "devices");
    if (!version)
        return false;
    benchmarks->tool = "nvbench";
    benchmarks->version = benchmarks_text(arena, version, "git_version");
    benchmarks->device = devices->count ? benchmarks_text(arena, devices->items[0], "name") : NULL;
    array_each (entry, value_get_items(root, "benchmarks"))
        array_each (state, value_get_items(*entry, "states"))
            array_push(arena, &benchmarks->list,
                       benchmark_of(arena, value_get_text(*entry, "name", "benchmark"), *state));
    return true;
}
