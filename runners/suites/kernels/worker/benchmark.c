#include "runners/suites/kernels/worker/benchmark.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/data/json.h"
#include "runners/output/metrics.h"
#include "runners/suites/kernels/worker/guards.h"

/* As triton.testing.do_bench has them. */
#define WARM_UP_SECONDS 0.025
#define MEASURING_SECONDS 0.1
enum { FEWEST_SAMPLES = 5, MOST_SAMPLES = 2000 };

void gc_measure_(const char *file, int line, gc_work work)
{
    struct call_site site = {file, line};
    if (!session.options.timed)
        session_fail(site, "gc_measure is for a test with a GC_BENCHMARK() among its clauses");
    if (!session.batches.count)
        session_fail(site, "gc_measure comes after the launches that it is about");
    session.measured = session.batches.count;
    session.work = work;
}

static bool write_metric(const struct metric *metric, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct value *map = value_map(&scratch);
    value_put_text(&scratch, map, "name", metric->name);
    value_put_number(&scratch, map, "value", metric->value);
    value_put_text(&scratch, map, "unit", metric->unit);
    value_put_text(&scratch, map, "better", metric->higher_is_better ? "higher" : "lower");
    if (!isnan(metric->spread))
        value_put_number(&scratch, map, "spread", metric->spread);

    const char *path = getenv(METRICS_VARIABLE);
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (file)
        fprintf(file, "%s\n", json_text(&scratch, map));
    return (file && fclose(file) == 0) || error_system(error, "cannot write the metrics");
}

bool benchmark_write_speed_up(double seconds, double baseline_seconds, struct error *error)
{
    return write_metric(&(struct metric){"speed-up", "x", baseline_seconds / seconds, NAN, true},
                        error);
}

/* The spread of each is the distance between its quartiles. */
static bool write_metrics(const double *sorted, size_t count, struct error *error)
{
    double median = session.seconds = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    double fast = sorted[count / 4];
    double slow = sorted[count - 1 - count / 4];
    double gigabytes = session.work.bytes / 1e9;
    double teraflops = session.work.flops / 1e12;
    const struct metric metrics[] = {
        {"time", "us", median * 1e6, (slow - fast) * 1e6, false},
        {"bandwidth", "GB/s", gigabytes / median, gigabytes / fast - gigabytes / slow, true},
        {"throughput", "TFLOP/s", teraflops / median, teraflops / fast - teraflops / slow, true},
    };
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        if (metrics[i].value > 0 && !write_metric(&metrics[i], error))
            return false;
    return true;
}

static struct launches measured_launches(struct call_site site)
{
    struct launches launches = {0};
    size_t batches = session.measured ? session.measured : session.batches.count;
    for (size_t i = 0; i < batches; i++) {
        array_each (launch, &session.batches.items[i].launches) {
            if (launch->device)
                session_fail(site, "a benchmark is timed on one device, gc_device(0)");
            launch->order = 0;
            array_push(&session.arena, &launches, *launch);
        }
    }
    if (!launches.count)
        session_fail(site, "the benchmark launched nothing to time");
    if (batches > 1 && launches_overlap(&launches))
        session_fail(site, "a benchmark on several streams must queue all before one gc_wait");
    return launches;
}

static bool time_once(const struct launches *launches, double *seconds, struct error *error)
{
    const struct executor *executor = session.options.executor;
    array_each (buffer, &session.buffers)
        if ((*buffer)->initial && !guards_send(*buffer, (*buffer)->initial, error))
            return false;
    return executor->open(0, error) && executor->time(launches, seconds, error);
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool measure(const struct launches *launches, struct error *error)
{
    double samples[MOST_SAMPLES];
    for (double start = clock_now(); clock_now() - start < WARM_UP_SECONDS;)
        if (!time_once(launches, samples, error))
            return false;

    size_t count = 0;
    double end = clock_now() + MEASURING_SECONDS;
    while (count < FEWEST_SAMPLES || (count < MOST_SAMPLES && clock_now() < end))
        if (!time_once(launches, &samples[count++], error))
            return false;
    qsort(samples, count, sizeof *samples, compare_numbers);
    return write_metrics(samples, count, error);
}

void benchmark_run(struct call_site site)
{
    struct error error;
    struct launches launches = measured_launches(site);
    if (!measure(&launches, &error))
        session_end_with(site, "timing the case", &error);
}
