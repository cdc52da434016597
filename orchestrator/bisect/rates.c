#include "orchestrator/bisect/rates.h"

#include <math.h>

#include "base/array.h"

/* Each rate of failure, and how common it is on a good commit and on a bad one. */
static const struct {
    double rate, on_good, on_bad;
} rates[] = {
    {0, 0.86, 0},       {0.003, 0.02, 0.01}, {0.01, 0.02, 0.02}, {0.03, 0.02, 0.03},
    {0.07, 0.02, 0.04}, {0.15, 0.02, 0.04},  {0.3, 0.02, 0.04},  {0.5, 0.01, 0.04},
    {0.7, 0.007, 0.04}, {0.9, 0.003, 0.04},  {1, 0, 0.7},
};
enum { RATES = COUNT_OF(rates) };

/* That the user is wrong to think that the two ends differ. */
static const double prior_of_no_change = 0.2;

static double log_chance(size_t index, struct counts counts)
{
    double rate = rates[index].rate;
    return (counts.failures ? counts.failures * log(rate) : 0) +
           (counts.passes ? counts.passes * log1p(-rate) : 0);
}

static double log_sum(double a, double b)
{
    return a == -INFINITY ? b : fmax(a, b) + log1p(exp(-fabs(a - b)));
}

static double log_joint(size_t low, size_t high, struct counts good, struct counts bad)
{
    return log(rates[low].on_good * rates[high].on_bad) + log_chance(low, good) +
           log_chance(high, bad);
}

double rates_likelihood(struct counts good, struct counts bad)
{
    double sum = -INFINITY;
    for (size_t high = 1; high < RATES; high++)
        for (size_t low = 0; low < high; low++)
            sum = log_sum(sum, log_joint(low, high, good, bad));
    return sum;
}

double rates_chance_of_no_change(struct counts good, struct counts bad)
{
    double same = -INFINITY;
    for (size_t i = 0; i < RATES; i++)
        same = log_sum(same, log((rates[i].on_good + rates[i].on_bad) / 2) +
                                 log_chance(i, counts_sum(good, bad)));
    double odds_of_change = exp(rates_likelihood(good, bad) - same) / prior_of_no_change;
    return 1 / (1 + (1 - prior_of_no_change) * odds_of_change);
}

/* The chance that so many attempts at one rate look more like the other. */
static double overlap(size_t low, size_t high, int attempts)
{
    double sum = 0;
    for (int failures = 0; failures <= attempts; failures++) {
        struct counts counts = {attempts - failures, failures};
        double orders = lgamma(attempts + 1) - lgamma(failures + 1) - lgamma(counts.passes + 1);
        sum += exp(orders + fmin(log_chance(low, counts), log_chance(high, counts)));
    }
    return sum;
}

int rates_attempts_needed(struct counts good, struct counts bad, double risk, int most)
{
    double total = rates_likelihood(good, bad);
    for (int attempts = 1; attempts < most; attempts += 1 + attempts / 4) {
        double error = 0;
        for (size_t high = 1; high < RATES; high++)
            for (size_t low = 0; low < high; low++)
                error +=
                    exp(log_joint(low, high, good, bad) - total) * overlap(low, high, attempts);
        if (error <= risk)
            return attempts;
    }
    return most;
}
