/*
 * Whether two versions differ, from rounds in each of which both were measured. This is pure.
 *
 * Which version goes first is drawn at random, so if they are the same, either is as likely to win
 * a round as the other, whatever the machine's drift and however wild its outliers. Only that is
 * assumed: the test counts wins. It is a bet on each round, and by Ville's inequality a fair bet
 * ever multiplies its stake by N with a chance of at most 1/N. So a caller may look after every
 * round, and stop when it likes. The price of the balanced order is that a disturbance in step with
 * it, that repeats every four processes, makes two rounds say the same; the simulation has one.
 *
 * To compare two commits whole, run `gridci test --against OLD --json` in a checkout of the new
 * one, and read `against`.
 */
#pragma once

#include <stdbool.h>

#include "base/array.h"

/* The chance that any interval of a comparison ever misses its true change. */
#define PAIRED_ERROR_CHANCE 0.05

enum paired_finding { PAIRED_UNCLEAR, PAIRED_BETTER, PAIRED_WORSE };
extern const char *const paired_finding_names[];

/* One metric. A change is the logarithm of a ratio, signed so that above 0 is worse. */
struct paired {
    double threshold;                /* the share that matters, such as 0.02 */
    struct ARRAY_OF(double) changes; /* one for each round */

    /* Set by paired_judge. */
    double change;    /* their median; NaN if there is none */
    double low, high; /* NaN while there are too few rounds */
    enum paired_finding finding;
    bool settled; /* its interval is all within the threshold, or all beyond it */
};

/* Rounds count from 0, in pairs with opposite orders. `coin` is tossed again for each pair. */
static inline bool paired_new_goes_first(size_t round, bool coin)
{
    return coin != (round % 2);
}

/* Adds a round, unless a value is negative. A move from or to 0 is an infinite change. */
void paired_add(struct arena *arena, struct paired *metric, double old, double new,
                bool higher_is_better);

/* Judges all the metrics of a comparison. Returns the fewest rounds that give one an interval. */
size_t paired_judge(struct paired *const *metrics, size_t count);

/* Whether it is worse, and by more than its threshold. */
bool paired_is_regression(const struct paired *metric);

/* Whether its change is far beyond the threshold, though its interval still holds zero. */
bool paired_is_suspect(const struct paired *metric);
