/* How often a change in a measurement is found, and how often noise passes for one. */
#include "tests/unit.h"

#include <math.h>
#include <stdlib.h>

#include "orchestrator/report/steps.h"

enum { NIGHTS = 60, TRIALS = 500 };

/* That of one metric in a report with 100. */
static const double chance = 2e-4;

static double normal(unsigned short seed[3])
{
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return radius * cos(2 * M_PI * erand48(seed));
}

/* In how many trials a step is found, amid 3% of noise, when the last `nights` are 15% slower. */
static int count_found(size_t nights)
{
    unsigned short seed[3] = {1, 2, 3};
    int found = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[NIGHTS];
        for (size_t i = 0; i < NIGHTS; i++)
            values[i] = 0.03 * normal(seed) + (i >= NIGHTS - nights ? log(1.15) : 0);
        struct step_change step;
        found += steps_find_latest(values, NIGHTS, chance, &step);
    }
    return found;
}

UNIT(noise_alone_is_no_change)
{
    assert_in_range(count_found(0), 0, 1);
}

UNIT(a_slowdown_of_five_times_the_noise_is_found_by_its_third_night)
{
    assert_in_range(count_found(3), TRIALS * 98 / 100, TRIALS);
}

UNIT(a_steady_value_has_to_move_by_two_percent)
{
    double values[NIGHTS] = {0};
    struct step_change step;
    values[NIGHTS - 1] = log(1.015);
    assert_false(steps_find_latest(values, NIGHTS, chance, &step));
    values[NIGHTS - 1] = log(1.03);
    assert_true(steps_find_latest(values, NIGHTS, chance, &step));
    assert_int_equal(step.at, NIGHTS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_alone_is_no_change),
        cmocka_unit_test(a_slowdown_of_five_times_the_noise_is_found_by_its_third_night),
        cmocka_unit_test(a_steady_value_has_to_move_by_two_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
