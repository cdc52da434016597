#include "orchestrator/report/metrics/runner_speeds.h"

#include <math.h>

#include "base/text.h"
#include "orchestrator/report/metrics/steps.h"

enum { SWEEPS = 8, FEWEST_MOVES = 2, CLEAR_DEVIATIONS = 3 };

struct pool {
    const double *values;
    size_t count;
    size_t *runner_of; /* for each value, the index of its runner's first */
    size_t *uses;      /* by that index */
    double *offsets;   /* likewise */
    double *scratch;   /* with room for two numbers a value */
};

/* The noise between values of the same runner, which differences between runners do not affect. */
static double own_noise(const struct pool *pool, size_t *latest)
{
    size_t length = 1;
    pool->scratch[0] = 0;
    for (size_t i = 0; i < pool->count; i++) {
        size_t runner = pool->runner_of[i];
        if (runner != i) {
            pool->scratch[length] =
                pool->scratch[length - 1] + pool->values[i] - pool->values[latest[runner]];
            length++;
        }
        latest[runner] = i;
    }
    return steps_noise(pool->scratch, length);
}

/* The median offset over the moves to and from the runner; of two medians, the smaller. */
static double estimate(const struct pool *pool, size_t runner, size_t *moves)
{
    *moves = 0;
    for (size_t i = 1; i < pool->count; i++) {
        if ((pool->runner_of[i] == runner) == (pool->runner_of[i - 1] == runner))
            continue;
        size_t own = pool->runner_of[i] == runner ? i : i - 1;
        size_t other = 2 * i - 1 - own;
        pool->scratch[(*moves)++] =
            pool->values[own] - pool->values[other] + pool->offsets[pool->runner_of[other]];
    }
    if (*moves < FEWEST_MOVES)
        return 0;
    double low = steps_quantile(pool->scratch, *moves, 0.5);
    double high = pool->scratch[*moves / 2];
    return low * high <= 0 ? 0 : low > 0 ? low : high;
}

/* Updates the offsets. The busiest runner is the baseline, and one that is seen once has none. */
static bool sweep(const struct pool *pool, size_t busiest, double noise)
{
    bool changed = false;
    for (size_t runner = 0; runner < pool->count; runner++) {
        if (pool->uses[runner] < 2 || runner == busiest)
            continue;
        size_t moves;
        double offset = estimate(pool, runner, &moves);
        bool clear = fabs(offset) * sqrt((double)moves / 2) > CLEAR_DEVIATIONS * noise;
        offset = clear ? offset : 0;
        changed |= offset != pool->offsets[runner];
        pool->offsets[runner] = offset;
    }
    return changed;
}

void runner_speeds_remove(double *values, const char *const *runners, size_t count)
{
    SCOPED_ARENA(scratch);
    struct pool pool = {values,
                        count,
                        arena_new_array(&scratch, size_t, count),
                        arena_new_array(&scratch, size_t, count),
                        arena_new_array(&scratch, double, count),
                        arena_new_array(&scratch, double, 2 * count)};
    size_t busiest = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (!text_equal(runners[first], runners[i]))
            first++;
        pool.runner_of[i] = first;
        busiest = ++pool.uses[first] > pool.uses[busiest] ? first : busiest;
    }
    if (!count || pool.uses[busiest] == count)
        return;
    double noise = own_noise(&pool, arena_new_array(&scratch, size_t, count));
    for (int left = SWEEPS; left && !isnan(noise) && sweep(&pool, busiest, noise);)
        left--;
    for (size_t i = 0; i < count; i++)
        values[i] -= pool.offsets[pool.runner_of[i]];
}
