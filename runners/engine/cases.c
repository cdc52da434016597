/* A worker's way from case to case. */
#include <sys/param.h>

#include "base/clock.h"
#include "runners/engine/chunks.h"
#include "runners/engine/memory.h"
#include "runners/engine/shell.h"

/* For a damaged worker to tear down, write its reports, and leave. */
enum { DAMAGED_EXIT_SECONDS = 30 };

struct job *worker_first_job(const struct worker *worker)
{
    return process_of_worker(worker)->seat.sent.first;
}

struct job *worker_next_job(const struct job *job)
{
    return job->record->next;
}

size_t worker_count_jobs(const struct worker *worker)
{
    const struct seat *seat = &process_of_worker(worker)->seat;
    return seat->sent.count + seat->reserve.count;
}

struct job *worker_current_job(const struct worker *worker)
{
    return process_of_worker(worker)->current;
}

void worker_set_deadline(struct worker *worker, double seconds)
{
    struct process *process = process_of_worker(worker);
    if (process->overdue)
        return;
    process->allowed = seconds;
    child_set_deadline(&process->child, seconds);
}

void worker_let_unwind(struct worker *worker, double seconds)
{
    struct process *process = process_of_worker(worker);
    if (process->overdue && process->current)
        child_set_deadline(&process->child, seconds);
}

void process_set_idle_deadline(struct process *process)
{
    double seconds = process->worker.suite->settings->compile_timeout;
    worker_set_deadline(&process->worker, process->seat.state == WORKER_DAMAGED
                                              ? MIN(seconds, DAMAGED_EXIT_SECONDS)
                                              : seconds);
}

void process_return_jobs(struct process *process, bool sent_too)
{
    struct seat *seat = &process->seat;
    struct job_list returned = {0};
    if (sent_too)
        job_list_move(&returned, &seat->sent);
    job_list_move(&returned, &seat->reserve);
    for (struct chunk *chunk = NULL; returned.last;) {
        struct job *job = returned.last;
        job->record->rounds = 0;
        job->record->profile = profile_of(job->suite, job); /* the kind may have changed it */
        if (!chunk || job->feeding == FEED_ONE || chunk->profile != job->record->profile)
            chunk = chunks_insert(process->run->schedule, job, seat->sharing);
        job_list_prepend(&chunk->jobs, job);
    }
}

static void write_off(struct process *process)
{
    process->current = NULL;
    process->end.damaged = true;
    process->seat.state = WORKER_DAMAGED;
    process_return_jobs(process, true);
}

void worker_dismiss(struct worker *worker)
{
    struct process *process = process_of_worker(worker);
    write_off(process);
    if (process->child.main_process)
        child_stop(&process->child);
    else
        child_kill(&process->child);
}

bool worker_case_started(struct worker *worker, struct job *job)
{
    struct process *process = process_of_worker(worker);
    if (process->current || !job || job->record->list != &process->seat.sent ||
        ((process->child.stopping || process->overdue) && process->child.running))
        return job && job == process->current;
    /* It cannot be told in time that the run is over, and is stopped at its first step instead. */
    if (run_is_over(process->run) && process->child.running && job->test->attempts.count == 0) {
        worker_dismiss(worker);
        return false;
    }
    process->current = job;
    process->since = clock_now();
    worker_set_deadline(worker, job->settings->timeout);
    if (!worker->suite->trying)
        run_emit(process->run, &(struct event){EVENT_ATTEMPT_STARTED, .test = job->test});
    return true;
}

static void send_on(struct process *process, struct job *job, enum next_attempt next)
{
    struct seat *seat = &process->seat;
    if (next == NEXT_NONE) {
        job_list_remove(job);
    } else if (next == NEXT_REPETITION) {
        bool here = ++job->record->rounds < process->worker.rounds;
        job_list_append(here ? &seat->sent : &seat->reserve, job);
    } else if (next != NEXT_HERE) {
        enum sharing sharing = next == NEXT_ALONE ? SHARING_NOTHING : SHARING_OWN_PROCESS;
        job->record->profile = profile_of(job->suite, job);
        job_list_append(&chunks_insert(process->run->schedule, job, sharing)->jobs, job);
    }
}

void process_end_attempt(struct process *process, struct ending ending)
{
    struct job *job = process->current;
    struct scene *scene = &process->scene;
    ending.attempt.seconds = ending.attempt.seconds ?: clock_now() - process->since;
    memory_judge(process, &ending);
    enum next_attempt next = attempt_record(job, &ending, &process->worker, scene);
    enum outcome outcome = ending.attempt.outcome;
    capture_release(&process->child.output);
    process->current = NULL;
    process->end.cases++;
    process->end.failures += !outcome_is_clean(outcome);
    send_on(process, job, next);
    if (job->feeding == FEED_ONE || next == NEXT_HERE)
        return;

    struct lineage *lineage = arena_new(job->suite->arena, struct lineage);
    *lineage = (struct lineage){job, scene->lineage};
    scene->lineage = lineage;
    if (!scene->first_failure && !outcome_is_clean(outcome))
        scene->first_failure = job;
    if (!ending.damaged && process->child.running)
        return;
    job->suite->record->replaced += !job->suite->trying && !run_is_over(process->run) &&
                                    (!outcome_is_plain(outcome) || ending.damaged) &&
                                    process->seat.sent.count + process->seat.reserve.count > 0;
    if (ending.damaged)
        write_off(process);
}

void worker_case_ended(struct worker *worker, const struct ending *given)
{
    struct process *process = process_of_worker(worker);
    struct ending ending = *given;
    /* A case that ends only because it was stopped is judged when the worker exits. */
    if (!process->current || (process->child.stopping && process->child.running))
        return;
    if (process->overdue && !ending.expected_failure)
        ending.attempt = shell_timeout(&worker->arena, &process->child, process->allowed);
    ending.damaged = ending.damaged || (process->overdue && !ending.has_unwound);
    process_end_attempt(process, ending);
    process->overdue = false;
    if (!ending.damaged)
        child_clear_timeout(&process->child);
    process->since = clock_now();
    process_set_idle_deadline(process);

    /* A stream leaves when its input ends, but a batch would run on. */
    if (process->seat.state == WORKER_DAMAGED && worker->feeding == FEED_STREAM)
        child_end_input(&process->child);
    else if (process->seat.state == WORKER_DAMAGED)
        child_kill(&process->child);
}
