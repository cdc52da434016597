#include "runners/worker.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "runners/attempt.h"
#include "runners/event.h"
#include "runners/shell.h"

/* For a worker whose case failed to print what it still has, and leave. */
enum { SPOILED_EXIT_SECONDS = 10 };

static void remove_job(struct worker *worker, struct job *job)
{
    TAILQ_REMOVE(&worker->jobs, job, link);
    worker->job_count--;
    if (job->folder)
        file_remove_tree(job->folder);
    free((char *)job->folder);
    job->folder = NULL;
}

/* Outside a case, a worker is starting, tearing down, or about to be given work. */
static void set_idle_deadline(struct worker *worker)
{
    child_set_deadline(&worker->child, worker->spoiled
                                           ? SPOILED_EXIT_SECONDS
                                           : worker->suite->suite->settings.compile_timeout);
}

void worker_case_started(struct worker *worker)
{
    struct job *job = TAILQ_FIRST(&worker->jobs);
    if (!job || worker->in_case || worker->spoiled)
        return;
    double now = clock_now();
    if (!worker->cases_ended && worker->suite->pace.start_seconds == 0)
        worker->suite->pace.start_seconds = now - worker->since;
    worker->in_case = true;
    worker->since = now;
    child_set_deadline(&worker->child, job->test->settings->timeout);
    event_emit(worker->suite->run, &(struct event){EVENT_ATTEMPT_STARTED, .test = job->test});
}

static void end_attempt(struct worker *worker, struct attempt attempt)
{
    struct job *job = TAILQ_FIRST(&worker->jobs);
    attempt.seconds = clock_now() - worker->since;
    worker->suite->pace.case_seconds += attempt.seconds;
    worker->suite->pace.cases++;
    bool again = attempt_record(job, attempt, &worker->child.output, &worker->environment,
                                worker->cases_ended > 0);
    capture_release(&worker->child.output);
    remove_job(worker, job);
    if (again) {
        TAILQ_INSERT_TAIL(&worker->backlog->reruns, job, link);
        worker->backlog->count++;
    }
    worker->in_case = false;
    worker->cases_ended++;
    worker->spoiled = attempt.outcome != OUTCOME_PASSED && attempt.outcome != OUTCOME_SKIPPED;
}

void worker_case_ended(struct worker *worker, enum outcome outcome, const char *message)
{
    /* A case that ends only because it was signalled is judged when the worker exits. */
    if (TAILQ_EMPTY(&worker->jobs) || worker->spoiled || worker->child.stopping)
        return;
    worker_case_started(worker);
    end_attempt(worker, (struct attempt){outcome, .message = message});
    if (worker->spoiled)
        worker_retire(worker);
    set_idle_deadline(worker);
}

static void hear(struct child *child, const struct value *message)
{
    struct worker *worker = child->owner;
    worker->suite->kind->hear(worker, message);
}

static struct attempt judge_exit(struct worker *worker)
{
    struct child *child = &worker->child;
    const struct settings *settings = worker->in_case ? TAILQ_FIRST(&worker->jobs)->test->settings
                                                      : &worker->suite->suite->settings;
    struct attempt attempt = shell_judge(
        &worker->arena, child, worker->in_case ? settings->timeout : settings->compile_timeout);
    if (attempt.outcome == OUTCOME_PASSED && child->leaked)
        attempt.message = "it left processes running, which were killed";

    /* A warm worker reports each case itself. One that exits instead, even with 0, has failed. */
    bool by_itself = attempt.outcome <= OUTCOME_FAILED;
    if (worker_is_warm(worker) && by_itself && (worker->job_count || child->wait_status)) {
        attempt.outcome = OUTCOME_FAILED;
        attempt.message = arena_format(&worker->arena, "the process ended early, with %s",
                                       spawn_describe_end(&worker->arena, child->wait_status));
    }
    return attempt;
}

/* No case was running, so no test can take the blame. */
static void report_bad_exit(struct worker *worker, struct attempt attempt)
{
    struct run *run = worker->suite->run;
    const char *name = worker->suite->suite->name;
    attempt_complete(run, &attempt, name, &worker->child.output, &worker->environment, false);
    run_problem(run, attempt.outcome == OUTCOME_MACHINE ? BLAME_MACHINE : BLAME_CODE, attempt.log,
                "a worker of suite '%s' failed after its last case: %s", name, attempt.message);
}

static void finish(struct worker *worker)
{
    for (struct job *job; (job = TAILQ_LAST(&worker->jobs, job_queue));) {
        remove_job(worker, job);
        TAILQ_INSERT_HEAD(job->test->attempts.count ? &worker->backlog->reruns
                                                    : &worker->backlog->first_attempts,
                          job, link);
        worker->backlog->count++;
    }
    worker->retiring = worker->gone = true;
}

static void exited(struct child *child)
{
    struct worker *worker = child->owner;
    struct attempt attempt = judge_exit(worker);
    bool failed = outcome_is_failure(attempt.outcome) && !worker->spoiled;
    /* A worker that never got going is charged to its first job, or the queue would not shrink. */
    if (worker->in_case || (failed && !worker->cases_ended && worker->job_count))
        end_attempt(worker, attempt);
    else if (failed)
        report_bad_exit(worker, attempt);
    finish(worker);
}

static bool add_job(struct worker *worker, struct job *job, struct error *error)
{
    TAILQ_INSERT_TAIL(&worker->jobs, job, link);
    worker->job_count++;
    SCOPED_ARENA(scratch);
    const char *folder = run_make_folder(worker->suite->run, &scratch, error);
    if (folder && !(job->folder = strdup(folder)))
        out_of_memory();
    return folder != NULL;
}

static void send_request(struct worker *worker, const struct job *job)
{
    SCOPED_ARENA(scratch);
    child_send(&worker->child, worker->suite->kind->request(&scratch, job));
}

static bool spawn_worker(struct worker *worker, struct job *job, struct error *error)
{
    struct suite_run *suite = worker->suite;
    struct arena *arena = &worker->arena;
    worker->environment = environment_copy(arena, &suite->environment);
    suite_set_variables(arena, &worker->environment, worker->settings->env,
                        suite->suite->settings.env);
    if (!add_job(worker, job, error))
        return false;
    /* A warm worker outlives its first job's folder; it moves to each job's own by itself. */
    const char *folder = worker_is_warm(worker) ? suite->run->scratch : job->folder;
    environment_set(arena, &worker->environment, "TMPDIR", folder);
    environment_set(arena, &worker->environment, "TEST_TMPDIR", folder);

    struct strings arguments = suite->kind->command(arena, job);
    struct command command = {arguments.items, &worker->environment, suite->suite->folder};
    return child_start(suite->run->loop, &worker->child, &command, error);
}

struct worker *worker_start(struct backlog *backlog, struct job *job)
{
    struct worker *worker = malloc(sizeof *worker);
    if (!worker)
        out_of_memory();
    *worker = (struct worker){
        .suite = job->suite,
        .settings = job->test->settings,
        .since = clock_now(),
        .backlog = backlog,
        .child = {.owner = worker, .on_exit = exited},
    };
    TAILQ_INIT(&worker->jobs);
    worker->child.on_message = worker_is_warm(worker) ? hear : NULL;
    worker->retiring = !worker_is_warm(worker);

    struct error error;
    if (!spawn_worker(worker, job, &error)) {
        end_attempt(worker, attempt_from_error(&worker->arena, &error));
        finish(worker);
    } else if (worker_is_warm(worker)) {
        set_idle_deadline(worker);
        send_request(worker, job);
    } else {
        worker_case_started(worker);
    }
    return worker;
}

void worker_assign(struct worker *worker, struct job *job)
{
    struct error error;
    if (add_job(worker, job, &error))
        send_request(worker, job);
    else
        run_fail(worker->suite->run, &error);
}

void worker_retire(struct worker *worker)
{
    if (!worker->retiring)
        child_end_input(&worker->child);
    worker->retiring = true;
}

void worker_free(struct worker *worker)
{
    child_release(&worker->child);
    arena_release(&worker->arena);
    free(worker);
}
