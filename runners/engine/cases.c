/* Tracks the cases that a worker starts and ends, and their deadlines. */
#include <sys/param.h>

#include "base/clock.h"
#include "runners/engine/chunks.h"
#include "runners/engine/memory.h"
#include "runners/engine/shell.h"

/* How long a damaged worker gets to tear down, write its reports, and exit. */
enum { DAMAGED_EXIT_SECONDS = 30 };

struct job *worker_first_job(const struct worker *worker)
{
    return process_of_worker(worker)->queue.sent.first;
}

struct job *worker_next_job(const struct job *job)
{
    return job->record->next;
}

size_t worker_count_jobs(const struct worker *worker)
{
    const struct worker_queue *queue = &process_of_worker(worker)->queue;
    return queue->sent.count + queue->reserve.count;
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
    worker_set_deadline(&process->worker, process->queue.state == WORKER_DAMAGED
                                              ? MIN(seconds, DAMAGED_EXIT_SECONDS)
                                              : seconds);
}

void process_return_jobs(struct process *process, bool sent_too)
{
    struct worker_queue *queue = &process->queue;
    struct job_list returned = {0};
    if (sent_too)
        job_list_move(&returned, &queue->sent);
    job_list_move(&returned, &queue->reserve);
    for (struct chunk *chunk = NULL; returned.last;) {
        struct job *job = returned.last;
        job->record->rounds = 0;
        job->record->profile = profile_of(job->suite, job); /* the kind may have changed it */
        if (!chunk || job->feeding == FEED_ONE || chunk->profile != job->record->profile)
            chunk = chunks_insert(process->run->schedule, job, queue->sharing);
        job_list_prepend(&chunk->jobs, job);
    }
}

static void mark_damaged(struct process *process)
{
    process->current = NULL;
    process->end.damaged = true;
    process->queue.state = WORKER_DAMAGED;
    process_return_jobs(process, true);
}

void worker_discard(struct worker *worker)
{
    struct process *process = process_of_worker(worker);
    mark_damaged(process);
    if (process->child.main_process)
        child_stop(&process->child);
    else
        child_kill(&process->child);
}

bool worker_case_started(struct worker *worker, struct job *job)
{
    struct process *process = process_of_worker(worker);
    if (process->current || !job || job->record->list != &process->queue.sent ||
        ((process->child.stopping || process->overdue) && process->child.running))
        return job && job == process->current;
    /* A batch cannot be told that the run is over, so it is killed when its next case starts. */
    if (run_is_over(process->run) && process->child.running && job->test->attempts.count == 0) {
        worker_discard(worker);
        return false;
    }
    process->current = job;
    process->since = clock_now();
    worker_set_deadline(worker, job->settings->timeout);
    if (!worker->suite->rechecking)
        run_emit(process->run, &(struct event){EVENT_ATTEMPT_STARTED, .test = job->test});
    return true;
}

static void requeue(struct process *process, struct job *job, enum next_attempt next)
{
    struct worker_queue *queue = &process->queue;
    if (next == NEXT_NONE) {
        job_list_remove(job);
    } else if (next == NEXT_REPETITION) {
        bool here = ++job->record->rounds < process->worker.rounds;
        job_list_append(here ? &queue->sent : &queue->reserve, job);
    } else if (next != NEXT_HERE) {
        enum sharing sharing = next == NEXT_ALONE ? SHARING_NOTHING : SHARING_OWN_PROCESS;
        job->record->profile = profile_of(job->suite, job);
        job_list_append(&chunks_insert(process->run->schedule, job, sharing)->jobs, job);
    }
}

void process_end_attempt(struct process *process, struct ending ending)
{
    struct job *job = process->current;
    struct attempt_context *context = &process->context;
    ending.attempt.seconds = ending.attempt.seconds ?: clock_now() - process->since;
    memory_judge(process, &ending);
    enum next_attempt next = attempt_record(job, &ending, &process->worker, context);
    enum outcome outcome = ending.attempt.outcome;
    capture_release(&process->child.output);
    process->current = NULL;
    process->end.cases++;
    process->end.failures += !outcome_is_clean(outcome);
    requeue(process, job, next);
    if (job->feeding == FEED_ONE || next == NEXT_HERE)
        return;

    struct case_history *history = arena_new(job->suite->arena, struct case_history);
    *history = (struct case_history){job, context->history};
    context->history = history;
    if (!context->first_failure && !outcome_is_clean(outcome))
        context->first_failure = job;
    if (!ending.damaged && process->child.running)
        return;
    job->suite->record->replaced += !job->suite->rechecking && !run_is_over(process->run) &&
                                    (!outcome_is_plain(outcome) || ending.damaged) &&
                                    process->queue.sent.count + process->queue.reserve.count > 0;
    if (ending.damaged)
        mark_damaged(process);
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

    /* A stream exits when its input ends, but a batch would keep running. */
    if (process->queue.state == WORKER_DAMAGED && worker->feeding == FEED_STREAM)
        child_end_input(&process->child);
    else if (process->queue.state == WORKER_DAMAGED)
        child_kill(&process->child);
}
