/* Google Benchmark has an entry for each repetition, and then for their mean, median and so on. */
#include <math.h>

#include "base/text.h"
#include "results/metrics/benchmarks.h"

/* Nothing says which way a user's own counter is better, so those are left out. */
static const struct field {
    const char *key, *name;
    const char *rate; /* its unit; NULL for a time */
} fields[] = {
    {"real_time", "time"},
    {"cpu_time", "cpu-time"},
    {"bytes_per_second", "bandwidth", "GB/s"},
    {"items_per_second", "throughput", "Gitems/s"},
};

static const char *name_of(const struct value *entry)
{
    return value_get_text(entry, "run_name", value_get_text(entry, "name", ""));
}

static bool is_aggregate(const struct value *entry, const char *name)
{
    return text_equal(value_get_text(entry, "aggregate_name", ""), name);
}

/* The median of the repetitions, or the reported one with --benchmark_report_aggregates_only. */
static struct metric summarise(struct arena *arena, const struct values *entries,
                               const struct field *field)
{
    SCOPED_ARENA(scratch);
    struct ARRAY_OF(double) values = {0};
    double spread = NAN, scale = field->rate ? 1e-9 : 1;
    array_each (entry, entries) {
        double value = scale * value_get_number(*entry, field->key, NAN);
        if (is_aggregate(*entry, "stddev"))
            spread = value;
        else if (!isnan(value) && (is_aggregate(*entry, "") || is_aggregate(*entry, "median")))
            array_push(&scratch, &values, value);
    }
    const char *unit = field->rate ?: benchmarks_text(arena, entries->items[0], "time_unit");
    return (struct metric){field->name, unit ?: "ns", metric_median(values.items, values.count),
                           spread, field->rate != NULL};
}

static struct benchmark benchmark_of(struct arena *arena, const struct values *entries)
{
    struct benchmark benchmark = {arena_string(arena, name_of(entries->items[0]))};
    array_each (entry, entries) {
        if (value_get_flag(*entry, "error_occurred"))
            benchmark.error = benchmarks_text(arena, *entry, "error_message") ?: "it failed";
        if (value_get_flag(*entry, "skipped"))
            benchmark.skipped = benchmarks_text(arena, *entry, "skip_message") ?: "";
    }
    /* Where a device's events give the time, the CPU's is that of waiting for them. */
    bool wants_cpu_time =
        !strstr(benchmark.name, "/manual_time") && !strstr(benchmark.name, "/real_time");
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++)
        if (!benchmark.error && !benchmark.skipped &&
            (wants_cpu_time || !text_equal(field->key, "cpu_time")))
            benchmark_add(arena, &benchmark, summarise(arena, entries, field));
    return benchmark;
}

bool google_benchmark_read(struct arena *arena, const struct value *root,
                           struct benchmarks *benchmarks)
{
    const struct value *context = value_get(root, "context");
    if (!context)
        return false;
    benchmarks->tool = "google-benchmark";
    benchmarks->version = benchmarks_text(arena, context, "library_version");
    benchmarks->date = benchmarks_text(arena, context, "date");
    benchmarks->host = benchmarks_text(arena, context, "host_name");

    SCOPED_ARENA(scratch);
    struct value *groups = value_map(&scratch);
    groups->exact_keys = true;
    array_each (entry, value_get_items(root, "benchmarks")) {
        if (!*name_of(*entry) || is_aggregate(*entry, "BigO") || is_aggregate(*entry, "RMS"))
            continue;
        struct value *group = (struct value *)value_get(groups, name_of(*entry));
        if (!group)
            value_put(&scratch, groups, name_of(*entry), group = value_list(&scratch));
        value_append(&scratch, group, *entry);
    }
    array_each (group, &groups->members)
        array_push(arena, &benchmarks->list, benchmark_of(arena, &group->value->items));
    return true;
}
