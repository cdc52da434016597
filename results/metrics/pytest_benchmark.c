/* In a `pytest` suite gridci's plugin takes the same numbers from the fixture: see peers.py. */
#include <math.h>

#include "results/metrics/benchmarks.h"

enum { SHORTEST_COMMIT = 40 };

bool pytest_benchmark_read(struct arena *arena, const struct value *root,
                           struct benchmarks *benchmarks)
{
    const struct value *machine = value_get(root, "machine_info");
    const struct value *commit = value_get(root, "commit_info");
    if (!machine)
        return false;
    benchmarks->tool = "pytest-benchmark";
    benchmarks->version = benchmarks_text(arena, root, "version");
    benchmarks->date = benchmarks_text(arena, root, "datetime");
    benchmarks->host = benchmarks_text(arena, machine, "node");
    /* Outside a repository it has words such as "unversioned". */
    if (strspn(value_get_text(commit, "id", ""), "0123456789abcdef") >= SHORTEST_COMMIT)
        benchmarks->commit = benchmarks_text(arena, commit, "id");

    array_each (entry, value_get_items(root, "benchmarks")) {
        const struct value *stats = value_get(*entry, "stats");
        struct benchmark benchmark = {benchmarks_text(arena, *entry, "fullname")};
        benchmark_add(arena, &benchmark,
                      (struct metric){"time", "us", 1e6 * value_get_number(stats, "median", NAN),
                                      1e6 * value_get_number(stats, "iqr", NAN)});
        if (benchmark.name)
            array_push(arena, &benchmarks->list, benchmark);
    }
    return true;
}
