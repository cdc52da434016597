/*
 * What attempts say of a test that may be flaky. It is taken to fail at one rate on good commits,
 * most likely never, and at a higher one on bad commits, most likely always. Neither is known, so
 * each answer here is an average over all such pairs of rates.
 */
#pragma once

struct counts {
    int passes, failures;
};

static inline struct counts counts_sum(struct counts a, struct counts b)
{
    return (struct counts){a.passes + b.passes, a.failures + b.failures};
}

static inline int counts_total(struct counts counts)
{
    return counts.passes + counts.failures;
}

/* The logarithm of the chance of these attempts on good commits and on bad ones. */
double rates_likelihood(struct counts good, struct counts bad);

/* The chance that two commits with these attempts fail at the same rate after all. */
double rates_chance_of_no_change(struct counts good, struct counts bad);

/* How many attempts, up to `most`, tell a bad commit from a good one with that risk of error. */
int rates_attempts_needed(struct counts good, struct counts bad, double risk, int most);
