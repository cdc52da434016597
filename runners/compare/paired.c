#include "runners/compare/paired.h"

#include <math.h>
#include <stdlib.h>

/* Two builds of one source differ by up to about this, as they lie differently in memory. */
#define LEAST_CHANGE 0.01

const char *const paired_finding_names[] = {
    [PAIRED_UNCLEAR] = "unclear", [PAIRED_BETTER] = "better", [PAIRED_WORSE] = "worse"};

/* Half of the stake is on a version that wins every round, as on a quiet machine it does. */
static const struct bet {
    double stake, chance_of_winning;
} bets[] = {{0.5, 1}, {0.15, 0.92}, {0.15, 0.82}, {0.1, 0.7}, {0.1, 0.6}};

void paired_add(struct arena *arena, struct paired *metric, double old, double new,
                bool higher_is_better)
{
    if (old < 0 || new < 0)
        return;
    double change = old == new ? 0 : log(new) - log(old);
    array_push(arena, &metric->changes, higher_is_better ? -change : change);
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double paired_median(double *values, size_t count)
{
    if (!count)
        return NAN;
    qsort(values, count, sizeof *values, compare_numbers);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static double winnings(size_t wins, size_t losses)
{
    double sum = 0;
    for (const struct bet *bet = bets; bet < bets + COUNT_OF(bets); bet++)
        sum +=
            bet->stake * exp((double)wins * log(2 * bet->chance_of_winning) +
                             (losses ? (double)losses * log(2 - 2 * bet->chance_of_winning) : 0));
    return sum;
}

static void judge(struct paired *metric, double needed)
{
    SCOPED_ARENA(scratch);
    size_t count = metric->changes.count;
    double *sorted = arena_new_array(&scratch, double, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = metric->changes.items[i];
    metric->change = paired_median(sorted, count);

    /* A true change below the one at `losses` would have lost only that many rounds. */
    metric->low = metric->high = NAN;
    for (size_t losses = 0; 2 * losses < count && winnings(count - losses, losses) >= needed;
         losses++) {
        metric->low = sorted[losses];
        metric->high = sorted[count - 1 - losses];
    }
    double limit = log1p(metric->threshold);
    bool is_large = fabs(metric->change) >= fmin(LEAST_CHANGE, limit / 2);
    metric->finding = is_large && metric->low > 0    ? PAIRED_WORSE
                      : is_large && metric->high < 0 ? PAIRED_BETTER
                                                     : PAIRED_UNCLEAR;
    metric->settled = metric->low > limit || metric->high < -limit ||
                      (metric->low >= -limit && metric->high <= limit);
}

/* A rate that is worked out from a time can be wrong only when that is. */
static bool are_twins(const struct paired *a, const struct paired *b)
{
    bool same = a->changes.count == b->changes.count;
    for (size_t i = 0; same && i < a->changes.count; i++)
        same = fabs(a->changes.items[i] - b->changes.items[i]) < 1e-9;
    return same;
}

size_t paired_judge(struct paired *const *metrics, size_t count)
{
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (first < i && !are_twins(metrics[first], metrics[i]))
            first++;
        distinct += first == i;
    }
    /* Each has two ends that can miss. */
    double needed = 2 * (double)distinct / PAIRED_ERROR_CHANCE;
    for (size_t i = 0; i < count; i++)
        judge(metrics[i], needed);
    size_t fewest = 1;
    while (winnings(fewest, 0) < needed)
        fewest++;
    return fewest;
}

bool paired_is_regression(const struct paired *metric)
{
    return metric->finding == PAIRED_WORSE && metric->change > log1p(metric->threshold);
}
