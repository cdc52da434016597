#include "results/rate.h"

#include <math.h>

#define Z_95 1.959964

struct failure_rate failure_rate_of(const struct test *test)
{
    struct failure_rate rate = {0};
    array_each (attempt, &test->attempts) {
        bool failed = attempt->is_sample && attempt_counts_against(attempt);
        rate.failures += failed;
        rate.runs += failed || (attempt->is_sample && attempt->outcome == OUTCOME_PASSED);
    }
    if (!rate.runs)
        return rate;
    double failures = (double)rate.failures, runs = (double)rate.runs, square = Z_95 * Z_95;
    double middle = (failures + square / 2) / (runs + square);
    double margin = Z_95 * sqrt(failures * (runs - failures) / runs + square / 4) / (runs + square);
    rate.low = rate.failures ? middle - margin : 0;
    rate.high = rate.failures < rate.runs ? middle + margin : 1;
    return rate;
}

static const char *percent(struct arena *arena, double share)
{
    return arena_format(arena, share < 0.1 ? "%.2g%%" : "%.3g%%", 100 * share);
}

const char *failure_rate_text(struct arena *arena, struct failure_rate rate)
{
    return arena_format(arena, "failed %zu of %zu runs: %s (95%% interval: %s to %s)",
                        rate.failures, rate.runs,
                        percent(arena, (double)rate.failures / (double)rate.runs),
                        percent(arena, rate.low), percent(arena, rate.high));
}
