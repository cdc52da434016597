#include "runners/pace.h"

#include <math.h>

#include "base/clock.h"

/*
 * A program's first cases open the device and load libraries, so for this long their times say
 * nothing of the others'.
 */
#define ACCELERATOR_WARM_UP 1.0
#define CPU_WARM_UP 0.2

#define LEAD_SECONDS 0.002
enum { LONGEST_LEAD = 16 };

static double warm_up_of(const struct suite_run *suite)
{
    const struct health *health = suite->run->result->health;
    bool on_cpu = suite->settings->device == DEVICE_CPU || (health && health->kind == DEVICE_CPU);
    return on_cpu ? CPU_WARM_UP : ACCELERATOR_WARM_UP;
}

void pace_case_started(const struct worker *worker)
{
    struct suite_run *suite = worker->suite;
    if (suite->pace.first_case_at != 0)
        return;
    suite->pace.first_case_at = worker->since;
    suite->pace.start_seconds = worker->since - worker->born;
}

/* A failure, above all a timeout, is no guide to the cases that are left. */
void pace_case_ended(const struct worker *worker, const struct attempt *attempt)
{
    struct suite_run *suite = worker->suite;
    if (attempt->outcome != OUTCOME_PASSED && attempt->outcome != OUTCOME_SKIPPED)
        return;
    double warming = worker->ended.count ? 0 : fmin(attempt->seconds, warm_up_of(suite));
    if (!suite->pace.cases)
        suite->pace.start_seconds += warming;
    suite->pace.case_seconds += attempt->seconds - warming;
    suite->pace.cases++;
}

double pace_seconds_left(const struct suite_run *suite, const struct workers *workers)
{
    double now = clock_now();
    double expected = suite->pace.expected_seconds;
    if (suite->pace.first_case_at == 0 || now - suite->pace.first_case_at < warm_up_of(suite))
        return expected > 2 * warm_up_of(suite) ? expected : 0;

    double seconds = suite->pace.case_seconds;
    size_t cases = suite->pace.cases;
    const struct worker *worker;
    LIST_FOREACH (worker, workers, link) {
        if (worker->suite == suite && worker->in_case) {
            seconds += fmax(0, now - worker->since - (worker->ended.count ? 0 : warm_up_of(suite)));
            cases++;
        }
    }
    return fmax(expected, cases ? seconds / (double)cases * (double)suite->pace.jobs_left : 0);
}

double pace_worthwhile_seconds(const struct suite_run *suite)
{
    return fmax(suite->pace.start_seconds, warm_up_of(suite) / 2);
}

size_t pace_lead(const struct suite_run *suite)
{
    double mean = suite->pace.cases > 1 ? suite->pace.case_seconds / (double)suite->pace.cases : 1;
    return suite->kind->reads_ahead + (size_t)fmin(1 + LEAD_SECONDS / mean, LONGEST_LEAD);
}
