#include "runners/engine/blame.h"

#include "runners/engine/attempt.h"
#include "runners/engine/chunks.h"

/* The device of what ran outside any worker, such as the collection of a pytest file. */
enum { NO_DEVICE = -1 };

struct blame_state {
    struct health_request request;
    struct device_watch *watch;
    device_set failed_on;         /* tests failed there since their counters were read */
    device_set suspects;          /* devices to probe */
    device_set recovered;         /* from one hardware fault; a second makes them lost */
    size_t failures;              /* so far; blame_notice numbers them */
    size_t cleared[MOST_DEVICES]; /* `failures` when each device's last clean probe began */
    bool halted;                  /* a device was lost, and its tests could not move */
    bool ending;                  /* no test is left to move */
};

void blame_start(struct run *run)
{
    const struct health *health = run->health;
    if (!run->cell->settings.health || !health || run_is_over(run))
        return;
    struct blame_state *blame = run->blame = arena_new(run->arena, struct blame_state);
    blame->request = health_request_for(&run->cell->settings, &run->health_environment);
    blame->request.kind = health->kind;
    blame->watch = watch_start(run->arena, run->loop, &blame->request, health);
}

bool blame_notice(struct run *run, struct job *job, const struct attempt *attempt)
{
    struct blame_state *blame = run->blame;
    if (!blame || !attempt->devices)
        return false;
    job->record->failure_number = ++blame->failures;
    blame->failed_on |= attempt->devices;
    if (attempt->outcome == OUTCOME_MACHINE)
        blame->suspects |= attempt->devices;
    return true;
}

bool blame_is_pending(const struct run *run)
{
    return run->blame && !run->loop->stop_requests &&
           (run->blame->failed_on | run->blame->suspects) & ~run->lost;
}

static bool is_unconfirmed(const struct job *job, const struct attempt *attempt, int device)
{
    if (!outcome_is_failure(attempt->outcome))
        return false;
    if (device == NO_DEVICE)
        return !attempt->devices;
    return attempt->devices >> device & 1 &&
           job->record->failure_number > job->suite->record->run->blame->cleared[device];
}

/* The devices that have not passed a probe since the attempt failed on them. */
static device_set unconfirmed_devices(const struct job *job, const struct attempt *attempt)
{
    device_set devices = 0;
    for (int device = 0; device < MOST_DEVICES; device++)
        devices |= (device_set)is_unconfirmed(job, attempt, device) << device;
    return devices;
}

static void excuse_all(struct run *run, int device)
{
    bool still_red = false;
    array_each (job, &run->jobs) {
        const struct attempts *attempts = &(*job)->test->attempts;
        for (size_t i = 0; i < attempts->count; i++)
            if (is_unconfirmed(*job, &attempts->items[i], device))
                attempt_excuse(*job, i, EXCUSE_DEVICE);
        still_red = still_red || job_is_red(*job);
    }
    run->failing_fast = run->failing_fast && still_red;
}

static void lose_device(struct run *run, int device, const char *why)
{
    run->lost |= (device_set)1 << device;
    size_t left = run->health->devices.count - (size_t)__builtin_popcountll(run->lost);
    run->blame->halted = run->blame->ending || left < (size_t)run->cell->settings.devices;
    if (run->blame->halted)
        run_problem(run, BLAME_MACHINE, NULL, "device %d failed during the run: %s", device, why);
    else
        run_note(run, "device %d failed during the run, and its tests move to the others: %s",
                 device, why);
}

/* Requeues the jobs that were settled by a failure which no longer counts. */
static void reopen(struct run *run, int device)
{
    SCOPED_ARENA(scratch);
    struct jobs jobs = {0};
    array_each (job, &run->jobs) {
        const struct attempt *last = test_last_attempt((*job)->test);
        if (!(*job)->settled || (*job)->suite->record->finished || !last ||
            !(last->devices >> device & 1) || last->outcome != OUTCOME_MACHINE)
            continue;
        (*job)->settled = false;
        array_push(&scratch, &jobs, *job);
    }
    chunks_add(run->schedule, &jobs);
}

/* False if the device is to blame for the failures on it. An interrupted probe proves nothing. */
static bool probe(struct run *run, int device)
{
    struct health findings = {0};
    size_t failures = run->blame->failures;
    enum device_health state = watch_probe(run->blame->watch, device, &findings);
    if (run->loop->stop_requests)
        return true;
    array_append(run->arena, &run->health->checks, &findings.checks);
    if (findings.checks.count)
        run_health_changed(run);

    const struct check *failure = health_failure(&findings);
    if (state == DEVICE_UNHEALTHY)
        lose_device(run, device, failure ? failure->detail : "it failed its probe");
    else if (state == DEVICE_RECOVERED && run->blame->recovered >> device & 1)
        lose_device(run, device, "it had a second hardware fault");
    if (state != DEVICE_HEALTHY)
        excuse_all(run, device);
    run->blame->recovered |= (device_set)(state == DEVICE_RECOVERED) << device;
    run->blame->cleared[device] = failures;
    return state == DEVICE_HEALTHY;
}

void blame_review(struct run *run)
{
    if (!blame_is_pending(run))
        return;
    struct blame_state *blame = run->blame;
    device_set failed_on = blame->failed_on & ~run->lost;
    device_set suspects = blame->suspects;
    blame->failed_on = blame->suspects = 0;
    if (failed_on)
        suspects |= watch_suspects(blame->watch, failed_on);
    for (int device = 0; device < MOST_DEVICES; device++)
        if ((suspects & ~run->lost) >> device & 1 && !probe(run, device))
            reopen(run, device);
}

bool blame_confirm(struct run *run)
{
    if (!run->blame)
        return false;
    array_each (job, &run->jobs) {
        if (!job_is_red(*job))
            continue;
        array_each (attempt, &(*job)->test->attempts)
            run->blame->suspects |= unconfirmed_devices(*job, attempt);
    }
    return blame_is_pending(run);
}

/* Whether the cell is red for a failure whose devices have passed a probe since. */
static bool is_proven_red(const struct run *run)
{
    array_each (job, &run->jobs) {
        const struct attempt *failure = test_last_failure((*job)->test);
        if (job_is_red(*job) && failure->devices && !unconfirmed_devices(*job, failure))
            return true;
    }
    return false;
}

/* Tests skip themselves when their device has gone, which the watcher can tell without a probe. */
static device_set suspects_of_skips(const struct run *run)
{
    device_set devices = 0;
    array_each (test, &run->result->tests)
        array_each (attempt, &(*test)->attempts)
            if (attempt->outcome == OUTCOME_SKIPPED && !(*test)->details.expected_failure)
                devices |= attempt->devices ?: ~(device_set)0;
    return devices ? watch_suspects(run->blame->watch, devices) : 0;
}

/* A lost device also fails set-up, the listing of a suite and the gates, which name no device. */
static void conclude(struct run *run)
{
    struct blame_state *blame = run->blame;
    blame->ending = true;
    if (!blame->halted) {
        bool is_red = cell_result_decide(run->result) == CELL_FAILED;
        blame->suspects = is_red ? ~(device_set)0 : suspects_of_skips(run);
        blame->suspects &= ~(device_set)0 >> (MOST_DEVICES - run->health->devices.count);
        blame_review(run);
    }
    if (!blame->halted || is_proven_red(run))
        return;
    excuse_all(run, NO_DEVICE);
    run_emit(run, &(struct event){EVENT_PROBLEMS_EXCUSED});
}

static bool has_usage_error(const struct cell_result *result)
{
    array_each (problem, &result->problems)
        if (problem->is_usage_error)
            return true;
    return false;
}

void blame_stop(struct run *run)
{
    if (!run->blame)
        return;
    if (!has_usage_error(run->result) && !is_proven_red(run))
        conclude(run);
    watch_stop(run->blame->watch);
}
