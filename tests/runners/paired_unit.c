/* Whole comparisons on simulated machines, each looked at after every round. */
#include "tests/unit.h"

#include <math.h>
#include <stdlib.h>

#include "runners/compare/paired.h"

enum { METRICS = 50, ROUNDS = 30, COMPARISONS = 1000 };

static unsigned short seed[3];

static double uniform(void)
{
    return erand48(seed);
}

static double normal(void)
{
    return sqrt(-2 * log(1 - uniform())) * cos(2 * M_PI * uniform());
}

static double cauchy(void)
{
    return fmax(fmin(tan(M_PI * (uniform() - 0.5)), 300), -300);
}

/* A process is fast or slow for all its life, which makes a few rounds look very sure. */
static double two_speeds(void)
{
    return (uniform() < 0.5 ? 0 : 5) + normal() / 100;
}

/* All in logarithms, for each process. */
struct machine {
    double (*noise)(void);
    double scale;
    double warming;    /* a steady drift */
    double wandering;  /* a random one, of each metric by itself */
    double going_last; /* what the second of a round loses */
    double swing;      /* of a disturbance that comes with every fourth process */
};

static const struct machine quiet = {normal, 0.003};
static const struct machine rough = {cauchy, 0.01, .warming = 0.01, .wandering = 0.01};

struct outcome {
    size_t rounds;
    bool alarm;  /* on a metric that has not changed, after any round */
    bool missed; /* an interval has left out the truth, after any round */
    bool found;  /* at the end, the first metric is worse */
};

/* The first metric is `slowdown` times as slow. */
static struct outcome compare(const struct machine *machine, size_t count, double slowdown)
{
    SCOPED_ARENA(arena);
    struct paired *metrics[METRICS];
    double levels[METRICS] = {0};
    for (size_t i = 0; i < count; i++)
        *(metrics[i] = arena_new(&arena, struct paired)) = (struct paired){.threshold = 0.02};

    struct outcome outcome = {0};
    for (bool coin = false, settled = false; !settled && outcome.rounds < ROUNDS;) {
        size_t round = outcome.rounds++;
        coin = round % 2 ? coin : uniform() < 0.5;
        bool new_first = paired_new_goes_first(round, coin);
        for (size_t i = 0; i < count; i++) {
            double times[2];
            for (size_t turn = 0; turn < 2; turn++) {
                levels[i] += machine->warming + machine->wandering * normal();
                times[turn] = exp(levels[i] + machine->scale * machine->noise() +
                                  (double)turn * machine->going_last +
                                  (turn != round % 2 ? machine->swing : 0));
            }
            paired_add(&arena, metrics[i], times[new_first], times[!new_first] * (i ? 1 : slowdown),
                       false);
        }
        paired_judge(metrics, count);
        settled = true;
        for (size_t i = 0; i < count; i++) {
            double truth = i ? 0 : log(slowdown);
            outcome.alarm |= truth == 0 && (metrics[i]->finding != PAIRED_UNCLEAR ||
                                            paired_is_suspect(metrics[i]));
            outcome.missed |= metrics[i]->low > truth || metrics[i]->high < truth;
            settled &= metrics[i]->settled;
        }
    }
    outcome.found = metrics[0]->finding == PAIRED_WORSE;
    return outcome;
}

struct percentages {
    size_t alarms, misses, found;
    size_t rounds; /* their mean */
};

static struct percentages simulate(const struct machine *machine, size_t count, double slowdown)
{
    memcpy(seed, (unsigned short[]){1, 2, 3}, sizeof seed);
    size_t alarms = 0, misses = 0, found = 0, rounds = 0;
    for (int i = 0; i < COMPARISONS; i++) {
        struct outcome outcome = compare(machine, count, slowdown);
        alarms += outcome.alarm;
        misses += outcome.missed;
        found += outcome.found;
        rounds += outcome.rounds;
    }
    size_t up = COMPARISONS - 1;
    return (struct percentages){(100 * alarms + up) / COMPARISONS,
                                (100 * misses + up) / COMPARISONS, 100 * found / COMPARISONS,
                                rounds / COMPARISONS};
}

UNIT(fifty_unchanged_metrics_raise_at_most_five_percent_of_false_alarms)
{
    const struct machine machines[] = {
        rough,
        {normal, 0.05},
        {two_speeds, 0.02},
        {cauchy, 0.003, .going_last = 0.05},
        {normal, 0.003, .swing = 0.05},
    };
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        assert_in_range(simulate(&machines[i], METRICS, 1).alarms, 0, 5);
}

UNIT(intervals_hold_the_true_change_after_every_round)
{
    assert_in_range(simulate(&rough, METRICS, 1.1).misses, 0, 5);
    assert_in_range(simulate(&rough, 1, 1.1).misses, 0, 5);
}

UNIT(a_slowdown_is_found_among_fifty_metrics)
{
    assert_in_range(simulate(&quiet, METRICS, 1.03).found, 99, 100);
    assert_in_range(simulate(&rough, METRICS, 1.2).found, 90, 100);
}

UNIT(a_quiet_machine_needs_few_rounds)
{
    assert_in_range(simulate(&quiet, 1, 1).rounds, 6, 7);
    assert_in_range(simulate(&quiet, 1, 1.05).rounds, 6, 7);
    assert_in_range(simulate(&quiet, METRICS, 1).rounds, 12, 14);
}

static struct paired steady(struct arena *arena, size_t rounds, double old, double new,
                            bool higher_is_better)
{
    struct paired metric = {.threshold = 0.02};
    while (rounds--)
        paired_add(arena, &metric, old, new, higher_is_better);
    paired_judge((struct paired *[]){&metric}, 1);
    return metric;
}

UNIT(a_steady_metric_is_judged_by_its_direction_and_size)
{
    SCOPED_ARENA(arena);
    assert_int_equal(steady(&arena, 5, 1, 3, false).finding, PAIRED_UNCLEAR);
    assert_int_equal(steady(&arena, 6, 1, 3, false).finding, PAIRED_WORSE);
    assert_int_equal(steady(&arena, 6, 1, 3, true).finding, PAIRED_BETTER);
    assert_int_equal(steady(&arena, 6, 0, 8, false).finding, PAIRED_WORSE);
    assert_int_equal(steady(&arena, 6, 1, 1.005, false).finding, PAIRED_UNCLEAR);
    assert_int_equal(steady(&arena, 6, -1, 3, false).finding, PAIRED_UNCLEAR);
    assert_true(steady(&arena, 6, 0, 0, false).settled);

    struct paired slight = steady(&arena, 6, 1, 1.015, false);
    assert_int_equal(slight.finding, PAIRED_WORSE);
    assert_false(paired_is_regression(&slight));
}

UNIT(a_rate_that_follows_from_a_time_costs_no_further_round)
{
    SCOPED_ARENA(arena);
    struct paired time = steady(&arena, 6, 2, 3, false);
    struct paired rate = steady(&arena, 6, 7.0 / 2, 7.0 / 3, true);
    struct paired other = steady(&arena, 6, 2, 4, false);
    assert_int_equal(paired_judge((struct paired *[]){&time, &rate}, 2), 6);
    assert_int_equal(paired_judge((struct paired *[]){&time, &other}, 2), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fifty_unchanged_metrics_raise_at_most_five_percent_of_false_alarms),
        cmocka_unit_test(intervals_hold_the_true_change_after_every_round),
        cmocka_unit_test(a_slowdown_is_found_among_fifty_metrics),
        cmocka_unit_test(a_quiet_machine_needs_few_rounds),
        cmocka_unit_test(a_steady_metric_is_judged_by_its_direction_and_size),
        cmocka_unit_test(a_rate_that_follows_from_a_time_costs_no_further_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
