#include "runners/suites/kernels/supervisor/workers.h"

/* The least that a case must take, and that each worker must have left to do, in seconds. */
#define SLOW_CASE 0.005
#define WORK_PER_WORKER 1.0
/* The first cases map memory and load code, so their times alone are misleading. */
#define LEAST_SEEN 0.25

static bool can_share(const struct job *job)
{
    return !job->settings->exclusive && !job->settings->isolate;
}

void workers_begin(struct workers *workers, struct suite_run *suite, size_t devices)
{
    if (suite->settings->workers > 0 || suite->sanitized)
        return;
    workers->started = suite->first_workers = devices;
    array_each (job, &suite->jobs)
        workers->left += !(*job)->settled && can_share(*job);
}

static bool wants_another(const struct workers *workers)
{
    double mean = workers->seconds / (double)workers->ended;
    return mean >= SLOW_CASE && workers->started < workers->left &&
           mean * (double)workers->left >= WORK_PER_WORKER * (double)(workers->started + 1);
}

void workers_note_case(struct workers *workers, const struct job *job, double seconds)
{
    struct suite_run *suite = job->suite;
    if (!workers->left || !can_share(job) || suite->rechecking)
        return;
    workers->left--;
    workers->ended++;
    workers->seconds += seconds;
    while (workers->seconds >= LEAST_SEEN && wants_another(workers) && !suite_is_over(suite) &&
           suite_start_worker(suite))
        workers->started++;
}
