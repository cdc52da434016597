#include "runners/compare/paired.h"

#include <math.h>

#include "results/metrics/metric.h"

/* Two builds of one source differ by up to about this, as they lie differently in memory. */
#define LEAST_CHANGE 0.01

/* So far beyond the threshold, the median of unchanged code rarely strays. */
#define SUSPECT_MARGIN 0.1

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

static double winnings(size_t wins, size_t losses)
{
    double sum = 0;
    for (const struct bet *bet = bets; bet < bets + COUNT_OF(bets); bet++)
        sum +=
            bet->stake * exp((double)wins * log(2 * bet->chance_of_winning) +
                             (losses ? (double)losses * log(2 - 2 * bet->chance_of_winning) : 0));
    return sum;
}

/* A true change below the Nth lowest has lost only N - 1 rounds. 0 if even none is too many. */
static size_t rank_of_ends(size_t rounds, double needed)
{
    size_t losses = 0;
    while (2 * losses < rounds && winnings(rounds - losses, losses) >= needed)
        losses++;
    return losses;
}

static void judge(struct arena *scratch, struct paired *metric, size_t rank)
{
    size_t count = metric->changes.count;
    double *sorted = arena_new_array(scratch, double, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = metric->changes.items[i];
    metric->change = metric_median(sorted, count);
    metric->low = rank ? sorted[rank - 1] : NAN;
    metric->high = rank ? sorted[count - rank] : NAN;

    double limit = log1p(metric->threshold);
    bool is_large = fabs(metric->change) >= fmin(LEAST_CHANGE, limit / 2);
    metric->finding = is_large && metric->low > 0    ? PAIRED_WORSE
                      : is_large && metric->high < 0 ? PAIRED_BETTER
                                                     : PAIRED_UNCLEAR;
    metric->settled = metric->low > limit || metric->high < -limit ||
                      (metric->low >= -limit && metric->high <= limit);
}

/* A rate that is computed from a time has the same changes, so the two count as one metric. */
static bool have_same_changes(const struct paired *a, const struct paired *b)
{
    bool same = a->changes.count == b->changes.count;
    for (size_t i = 0; same && i < a->changes.count; i++)
        same = fabs(a->changes.items[i] - b->changes.items[i]) < 1e-9;
    return same;
}

size_t paired_judge(struct paired *const *metrics, size_t count)
{
    SCOPED_ARENA(scratch);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (first < i && !have_same_changes(metrics[first], metrics[i]))
            first++;
        distinct += first == i;
    }
    /* Each has two ends that can miss. */
    double needed = 2 * (double)distinct / PAIRED_ERROR_CHANCE;
    for (size_t i = 0, rank = 0; i < count; i++) {
        size_t rounds = metrics[i]->changes.count;
        if (!i || rounds != metrics[i - 1]->changes.count)
            rank = rank_of_ends(rounds, needed);
        judge(&scratch, metrics[i], rank);
    }
    size_t fewest = 1;
    while (winnings(fewest, 0) < needed)
        fewest++;
    return fewest;
}

bool paired_is_regression(const struct paired *metric)
{
    return metric->finding == PAIRED_WORSE && metric->change > log1p(metric->threshold);
}

bool paired_is_suspect(const struct paired *metric)
{
    return metric->finding == PAIRED_UNCLEAR && !isnan(metric->low) &&
           metric->change > log1p(metric->threshold + SUSPECT_MARGIN);
}
