#include "orchestrator/report/metrics/steps.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "orchestrator/report/metrics/ramp.h"

static const double least_noise = 0.002, least_change = 0.02;

/* Of normal values, 80% lie within this many deviations. */
static const double deviations_for_most = 1.2816;

/* The splits of a series overlap, so trying them all is, by simulation, like this many tests. */
enum { SEPARATE_SPLITS = 16 };
enum { OUTLIER_DEVIATIONS = 4, SPIKE_DEVIATIONS = 3, SHORTEST_DRIFT = 6 };

static int compare_numbers(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

double steps_quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, compare_numbers);
    return values[(size_t)(share * (double)(count - 1))];
}

/* From the moves between neighbours, without outliers and the move to the value at `suspect`. */
static double noise_without(const double *values, size_t count, size_t suspect)
{
    SCOPED_ARENA(scratch);
    double *moves = arena_new_array(&scratch, double, count);
    size_t move_count = 0;
    for (size_t i = 1; i < count; i++)
        if (i != suspect)
            moves[move_count++] = fabs(values[i] - values[i - 1]);
    double limit =
        OUTLIER_DEVIATIONS * steps_quantile(moves, move_count, 0.8) / deviations_for_most;
    double squares = 0;
    size_t kept = 0;
    for (; kept < move_count && moves[kept] <= limit; kept++)
        squares += moves[kept] * moves[kept];
    return fmax(sqrt(squares / (double)kept / 2), least_noise);
}

double steps_noise(const double *values, size_t count)
{
    return count < STEPS_FEWEST_VALUES ? NAN : noise_without(values, count, 0);
}

/* Student's t, by Wallace's approximation. Neighbouring moves share a value: that costs a third. */
static bool is_beyond(double deviations, size_t count, double chance)
{
    double freedom = 2 * ((double)count - 2) / 3;
    double normal = sqrt(freedom * log1p(deviations * deviations / freedom));
    return erfc(normal / M_SQRT2) < chance;
}

bool steps_differ(double difference, double noise, size_t count, double chance)
{
    return fabs(difference) >= least_change &&
           is_beyond(difference / noise / M_SQRT2, count, chance);
}

struct search {
    double *values; /* without their spikes */
    size_t count;
    double chance;
};

static double mean(const double *values, size_t first, size_t end)
{
    double sum = 0;
    for (size_t i = first; i < end; i++)
        sum += values[i];
    return sum / (double)(end - first);
}

static double deviation(const double *values, size_t first, size_t end)
{
    double level = mean(values, first, end);
    double squares = 0;
    for (size_t i = first; i < end; i++)
        squares += (values[i] - level) * (values[i] - level);
    return end - first > 1 ? sqrt(squares / (double)(end - first - 1)) : 0;
}

/* The difference between the levels on the two sides of `at`, in units of one value's noise. */
static double contrast(const struct search *search, size_t first, size_t at, size_t end)
{
    double difference = mean(search->values, at, end) - mean(search->values, first, at);
    if (fabs(difference) < least_change)
        return 0;
    return fabs(difference) / sqrt(1 / (double)(at - first) + 1 / (double)(end - at));
}

/* Where the values from `first` to before `end` most clearly change level; 0 if they do not. */
static size_t best_split(const struct search *search, size_t first, size_t end)
{
    size_t best = 0;
    double most = 0;
    for (size_t at = first + 1; at < end; at++) {
        double found = contrast(search, first, at, end);
        best = found > most ? at : best;
        most = fmax(found, most);
    }
    if (!best)
        return 0;
    double noise = noise_without(search->values, search->count, best);
    return is_beyond(most / noise, search->count, search->chance) ? best : 0;
}

/* The start of the level that ends before `end`. */
static size_t level_start(const struct search *search, size_t end)
{
    size_t start = 0;
    for (size_t split; (split = best_split(search, start, end));)
        start = split;
    return start;
}

/* A value far from both of its neighbours was a bad night, which has passed. */
static double *without_spikes(struct arena *arena, const double *values, size_t count, double noise)
{
    double *smooth = memcpy(arena_new_array(arena, double, count), values, count * sizeof *values);
    double limit = SPIKE_DEVIATIONS * noise;
    for (size_t i = 1; i + 1 < count; i++) {
        double low = fmin(values[i - 1], values[i + 1]);
        double high = fmax(values[i - 1], values[i + 1]);
        if (values[i] < low - limit || values[i] > high + limit)
            smooth[i] = values[i] < low ? low : high;
    }
    return smooth;
}

bool steps_find_latest(const double *values, size_t count, double chance, struct step_change *step)
{
    SCOPED_ARENA(scratch);
    if (count < STEPS_FEWEST_VALUES)
        return false;
    struct search search = {without_spikes(&scratch, values, count, steps_noise(values, count)),
                            count, chance / SEPARATE_SPLITS};
    size_t at = level_start(&search, count);
    if (!at)
        return false;

    /* A measurement that wanders has more noise than its moves from night to night show. */
    size_t first = level_start(&search, at);
    double noise =
        fmax(noise_without(search.values, count, at), deviation(search.values, first, at));
    *step = (struct step_change){at, mean(search.values, first, at), mean(search.values, at, count),
                                 noise, at - 1};
    return is_beyond(contrast(&search, first, at, count) / noise, count, search.chance);
}

/* A measurement that wanders stays on one side of any line for long, and so looks like a drift. */
static bool is_real(const struct search *search, const struct ramp *ramp, size_t count,
                    double noise)
{
    double scatter = fmax(ramp->squares / (double)count, noise * noise);
    double wandering = 2 * scatter / (noise * noise) - 1;
    return fabs(ramp->after - ramp->before) >= least_change &&
           is_beyond(sqrt(ramp->explained / (scatter * wandering)), count, search->chance);
}

/* Goes back level by level, and compares a ramp with steps by Schwarz's criterion. */
bool steps_find_drift(const double *values, size_t count, double chance, struct step_change *step)
{
    SCOPED_ARENA(scratch);
    if (count < 2 * (size_t)SHORTEST_DRIFT)
        return false;
    double noise = steps_noise(values, count);
    struct search search = {without_spikes(&scratch, values, count, noise), count,
                            chance / SEPARATE_SPLITS};
    double price = noise * noise * log((double)count);
    double cost_of_steps = -price;
    bool found = false;
    for (size_t end = count, first; end; end = first) {
        first = level_start(&search, end);
        cost_of_steps +=
            pow(deviation(search.values, first, end), 2) * (double)(end - first - 1) + 2 * price;
        /* A drift that is worth reporting spreads the values by more than their noise. */
        if (deviation(search.values, first, count) <= noise)
            continue;
        struct ramp ramp = ramp_fit(search.values + first, count - first, SHORTEST_DRIFT);
        if (ramp.squares + 4 * price >= cost_of_steps ||
            !is_real(&search, &ramp, count - first, noise))
            continue;
        *step = (struct step_change){first + ramp.end, ramp.before, ramp.after, noise,
                                     first + ramp.start};
        found = true;
    }
    return found;
}
