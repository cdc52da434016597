#include "runners/pace.h"

#include <math.h>

#include "base/clock.h"
#include "base/os.h"
#include "runners/worker.h"

/* How long a worker's first case usually spends on opening the device and loading libraries. */
#define ACCELERATOR_OPENING 1.0
#define CPU_OPENING 0.1

/* Early cases are often the slow ones, so a sample vouches only for this many times its length. */
enum { REACH = 8 };

#define LEAD_SECONDS 0.002
enum { LONGEST_LEAD = 16 };

/* The time that cases have taken so far, those still running included. */
struct sample {
    double warm_seconds;
    double doubtful_seconds; /* of first cases and after failures, which may not recur */
    size_t cases;
};

static double usual_opening(const struct suite_run *suite)
{
    const struct health *health = suite->run->result->health;
    bool on_cpu = suite->settings->device == DEVICE_CPU || (health && health->kind == DEVICE_CPU);
    return on_cpu ? CPU_OPENING : ACCELERATOR_OPENING;
}

static double longest_opening(const struct suite_run *suite)
{
    return 2 * usual_opening(suite);
}

void pace_case_started(const struct worker *worker)
{
    if (!worker->ended.count)
        worker->suite->pace.start_seconds = worker->since - worker->born;
}

void pace_case_ended(const struct worker *worker, const struct attempt *attempt)
{
    struct pace *pace = &worker->suite->pace;
    if (attempt->outcome != OUTCOME_PASSED && attempt->outcome != OUTCOME_SKIPPED) {
        pace->failures++;
    } else if (!worker->ended.count) {
        pace->opening_seconds = fmin(attempt->seconds, longest_opening(worker->suite));
    } else {
        pace->warm_seconds += attempt->seconds;
        pace->warm_cases++;
    }
}

double pace_worker_seconds(const struct suite_run *suite)
{
    return fmax(suite->pace.start_seconds + suite->pace.opening_seconds, usual_opening(suite) / 2);
}

/* A failure's own time, above all a timeout's, is no guide; but each one costs a new worker. */
static struct sample take_sample(const struct suite_run *suite, const struct workers *workers)
{
    const struct pace *pace = &suite->pace;
    struct sample sample = {pace->warm_seconds, (double)pace->failures * pace_worker_seconds(suite),
                            pace->warm_cases + pace->failures};
    double now = clock_now();
    const struct worker *worker;
    LIST_FOREACH (worker, workers, link) {
        if (worker->suite != suite || !worker->in_case)
            continue;
        if (worker->ended.count)
            sample.warm_seconds += now - worker->since;
        else
            sample.doubtful_seconds += fmax(0, now - worker->since - usual_opening(suite));
        sample.cases++;
    }
    return sample;
}

static double extrapolate(const struct suite_run *suite, struct sample sample)
{
    double seconds = sample.warm_seconds + sample.doubtful_seconds;
    return sample.cases ? seconds / (double)sample.cases * (double)suite->pace.jobs_left : 0;
}

/* The last run's times hold an opening for each of its workers, which must not call for as many. */
static double recollect(const struct suite_run *suite)
{
    double expected = suite->pace.expected_seconds;
    if (expected <= longest_opening(suite))
        return 0;
    int workers = suite->settings->workers ? suite->settings->workers : os_processor_count();
    return expected - workers * longest_opening(suite);
}

double pace_seconds_left(const struct suite_run *suite, const struct workers *workers)
{
    return fmax(recollect(suite), extrapolate(suite, take_sample(suite, workers)));
}

bool pace_another_pays(const struct suite_run *suite, const struct workers *workers, int serving)
{
    struct sample sample = take_sample(suite, workers);
    double vouched_for = REACH * sample.warm_seconds + sample.doubtful_seconds;
    double left = fmax(recollect(suite), fmin(extrapolate(suite, sample), vouched_for));
    return left / serving > 2 * pace_worker_seconds(suite);
}

size_t pace_lead(const struct suite_run *suite)
{
    const struct pace *pace = &suite->pace;
    double mean = pace->warm_cases ? pace->warm_seconds / (double)pace->warm_cases : 1;
    return suite->kind->reads_ahead + (size_t)fmin(1 + LEAD_SECONDS / mean, LONGEST_LEAD);
}
