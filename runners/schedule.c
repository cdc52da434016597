#include "runners/schedule.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/os.h"
#include "base/text.h"
#include "runners/worker.h"

/* A warm worker is kept this far ahead, so that it never waits for the supervisor between cases. */
#define LEAD_SECONDS 0.002
enum { LONGEST_LEAD = 16 };

/* While cases run and another worker does not pay yet, how often to think again. */
#define REVIEW_SECONDS 0.05

/* The device memory that a worker is assumed to need when `workers` is not set. */
#define MEMORY_PER_WORKER (8ULL << 30)

struct schedule {
    struct run *run;
    struct backlog backlog;
    LIST_HEAD(, worker) workers;
    int default_workers;
    struct timer review;
};

static int default_workers(const struct health *health)
{
    int cores = os_processor_count();
    if (!health || health->kind == DEVICE_CPU || !health->devices.count)
        return cores;
    return (int)MIN((uint64_t)cores, MAX(1, health->devices.items[0].memory / MEMORY_PER_WORKER));
}

static int limit_of(const struct schedule *schedule, const struct settings *settings)
{
    if (settings->exclusive)
        return 1;
    return settings->workers ? settings->workers : schedule->default_workers;
}

/* Each worker's limit holds for as long as it lives. */
static bool has_room_for(const struct schedule *schedule, const struct job *job)
{
    int limit = limit_of(schedule, job->test->settings);
    int alive = 0;
    const struct worker *worker;
    LIST_FOREACH (worker, &schedule->workers, link) {
        if (worker->gone)
            continue;
        limit = MIN(limit, limit_of(schedule, worker->settings));
        alive++;
    }
    return alive < limit;
}

static bool suits(const struct worker *worker, const struct job *job)
{
    const struct settings *its = worker->settings;
    const struct settings *wanted = job->test->settings;
    if (worker->retiring || worker->suite != job->suite || its->exclusive != wanted->exclusive)
        return false;
    SCOPED_ARENA(scratch);
    return its->env == wanted->env ||
           (its->env && wanted->env &&
            text_equal(json_text(&scratch, its->env), json_text(&scratch, wanted->env)));
}

static size_t lead_of(const struct suite_run *suite)
{
    double mean = suite->pace.cases ? suite->pace.case_seconds / (double)suite->pace.cases : 1;
    return (size_t)MIN(1 + LEAD_SECONDS / mean, LONGEST_LEAD);
}

/* The least busy of the warm workers that can take the job now, or NULL. */
static struct worker *find_worker(const struct schedule *schedule, const struct job *job)
{
    struct worker *best = NULL;
    struct worker *worker;
    LIST_FOREACH (worker, &schedule->workers, link)
        if (suits(worker, job) && worker->job_count < lead_of(job->suite) &&
            (!best || worker->job_count < best->job_count))
            best = worker;
    return best;
}

/* Opening a device takes as long as a thousand small cases, so more workers are often slower. */
static bool another_worker_pays(struct schedule *schedule, const struct job *job)
{
    double seconds = job->suite->pace.case_seconds;
    size_t cases = job->suite->pace.cases;
    int serving = 0;
    const struct worker *worker;
    LIST_FOREACH (worker, &schedule->workers, link) {
        if (!suits(worker, job))
            continue;
        serving++;
        seconds += worker->in_case ? clock_now() - worker->since : 0;
        cases += worker->in_case;
    }
    if (!serving)
        return true;
    double left = cases ? seconds / (double)cases * (double)schedule->backlog.count : 0;
    if (cases && left / serving > 2 * job->suite->pace.start_seconds)
        return true;
    if (!schedule->review.active)
        loop_set_timer(schedule->run->loop, &schedule->review, REVIEW_SECONDS);
    return false;
}

static struct job *take(struct schedule *schedule, struct job_queue *queue)
{
    struct job *job = TAILQ_FIRST(queue);
    TAILQ_REMOVE(queue, job, link);
    schedule->backlog.count--;
    return job;
}

static void start_worker(struct schedule *schedule, struct job_queue *queue)
{
    struct worker *worker = worker_start(&schedule->backlog, take(schedule, queue));
    LIST_INSERT_HEAD(&schedule->workers, worker, link);
}

/* Places one job, if any can be. A rerun has the first claim on a new process. */
static bool place_job(struct schedule *schedule)
{
    struct backlog *backlog = &schedule->backlog;
    struct job *rerun = TAILQ_FIRST(&backlog->reruns);
    struct job *job = TAILQ_FIRST(&backlog->first_attempts);
    struct worker *worker = job ? find_worker(schedule, job) : NULL;
    if (rerun && has_room_for(schedule, rerun))
        start_worker(schedule, &backlog->reruns);
    else if (worker)
        worker_assign(worker, take(schedule, &backlog->first_attempts));
    else if (job && !rerun && has_room_for(schedule, job) && another_worker_pays(schedule, job))
        start_worker(schedule, &backlog->first_attempts);
    else
        return false;
    return true;
}

static void tend_workers(struct schedule *schedule)
{
    const struct job *next = TAILQ_FIRST(&schedule->backlog.first_attempts);
    for (struct worker *worker = LIST_FIRST(&schedule->workers), *after; worker; worker = after) {
        after = LIST_NEXT(worker, link);
        if (worker->gone) {
            LIST_REMOVE(worker, link);
            worker_free(worker);
            continue;
        }
        child_heed_stop_requests(&worker->child);
        if (run_is_over(schedule->run) || !next || (!worker->job_count && !suits(worker, next)))
            worker_retire(worker);
    }
}

void schedule_run(struct run *run, struct suite_run *suites, size_t count)
{
    struct schedule schedule = {
        .run = run,
        .default_workers = default_workers(run->result->health),
    };
    struct backlog *backlog = &schedule.backlog;
    TAILQ_INIT(&backlog->first_attempts);
    TAILQ_INIT(&backlog->reruns);
    for (struct suite_run *suite = suites; suite < suites + count; suite++) {
        array_each (job, &suite->jobs) {
            if ((*job)->settled)
                continue;
            TAILQ_INSERT_TAIL(&backlog->first_attempts, *job, link);
            backlog->count++;
        }
    }

    for (;;) {
        while (!run_is_over(run) && place_job(&schedule))
            tend_workers(&schedule);
        tend_workers(&schedule);
        if (LIST_EMPTY(&schedule.workers))
            break;
        loop_step(run->loop);
    }
    loop_cancel_timer(&schedule.review);
}
