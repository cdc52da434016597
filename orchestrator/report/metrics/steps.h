/*
 * Telling a change in a measurement from its noise. The values are logarithms, so that differences
 * are ratios. `chance` is how likely noise alone may be to pass for a change.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { STEPS_FEWEST_VALUES = 6 };

struct step_change {
    size_t at;            /* the first value at the new level */
    double before, after; /* the two levels */
    double noise;         /* the standard deviation of one value */
    size_t from;          /* the last value at the old level; a drift lies between that and `at` */
};

/* Finds the latest change of level that has lasted. False if there is none. */
bool steps_find_latest(const double *values, size_t count, double chance, struct step_change *step);

/* Finds a steady drift that explains the latest values better than steps do. False if none does. */
bool steps_find_drift(const double *values, size_t count, double chance, struct step_change *step);

/* The noise of one value, undisturbed by steps and spikes. NaN for too few values. */
double steps_noise(const double *values, size_t count);

/* Whether two values differ by more than noise that was estimated from `count` values explains. */
bool steps_differ(double difference, double noise, size_t count, double chance);

/* Sorts the values in place. `count` must not be 0. */
double steps_quantile(double *values, size_t count, double share);
