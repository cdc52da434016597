#include "runners/engine/worker.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/process/descendants.h"
#include "base/text.h"
#include "runners/engine/memory.h"
#include "runners/engine/shell.h"
#include "runners/engine/visible.h"
#include "runners/output/metrics.h"

#define MARK_VARIABLE "GRIDCI_WORKER"

/* How long an overdue case gets to report that it is unwinding. */
enum { UNWIND_SECONDS = 2 };

static const struct suite_kind *kind_of(const struct process *process)
{
    return process->worker.suite->record->kind;
}

static void on_message(struct child *child, const struct value *message)
{
    struct process *process = child->owner;
    kind_of(process)->on_message(&process->worker, message);
}

static void read_output(struct child *child, const char *bytes, size_t length)
{
    struct process *process = child->owner;
    kind_of(process)->read(&process->worker, bytes, length);
}

/* If possible, an overdue case unwinds first, so that it releases its locks and servers. */
static void deadline_passed(struct child *child)
{
    struct process *process = child->owner;
    if (process->overdue) {
        child_kill(child);
    } else if (child->main_process && kill(child->main_process, WORKER_TIMEOUT_SIGNAL) == 0) {
        process->overdue = true;
        child_set_deadline(child, UNWIND_SECONDS);
    } else {
        child_stop(child);
    }
}

/* Google Benchmark exits 0 when its filter leaves nothing to run. */
static bool matched_no_benchmark(struct arena *arena, struct capture *output)
{
    static const char complaint[] = "Failed to match any benchmarks";
    return text_starts_with(buffer_text(&output->head), complaint) &&
           text_starts_with(capture_last_line(output, arena), complaint);
}

/* A batch or stream reports each case itself. If it exits instead, even with 0, the case fails. */
static struct ending judge_exit(struct process *process)
{
    struct worker *worker = &process->worker;
    struct child *child = &process->child;
    const struct process_end *end = &process->end;
    struct ending ending = {shell_judge(&worker->arena, child, process->allowed)};
    struct attempt *attempt = &ending.attempt;
    if (attempt->outcome == OUTCOME_PASSED && child->leaked)
        attempt->message = "it left processes running, which were killed";

    bool has_jobs = process->queue.sent.count || process->queue.reserve.count;
    bool early = process->current || (has_jobs && !end->cases);
    if (worker->feeding != FEED_ONE && outcome_is_plain(attempt->outcome)) {
        const char *how = spawn_describe_exit(&worker->arena, child->wait_status);
        *attempt = (struct attempt){OUTCOME_FAILED, .message = how};
        if (early)
            attempt->message =
                arena_format(&worker->arena, "the process ended early, with %s", how);
        else if (!child->wait_status || end->failures)
            *attempt = (struct attempt){OUTCOME_PASSED};
    }
    if (kind_of(process)->judge)
        kind_of(process)->judge(worker, end, &ending);
    else if (attempt->outcome == OUTCOME_PASSED &&
             matched_no_benchmark(&worker->arena, &child->output))
        *attempt = (struct attempt){OUTCOME_SKIPPED, .message = "no benchmark matches its filter"};
    return ending;
}

/* A worker that ended no case is charged to its first job, or the queue would never shrink. */
static void record_exit(struct process *process, struct ending ending)
{
    struct suite_run *suite = process->worker.suite;
    struct worker_queue *queue = &process->queue;
    struct attempt *attempt = &ending.attempt;
    if (queue->state == WORKER_DAMAGED || queue->state == WORKER_UNPLACED ||
        (!process->current && attempt->outcome == OUTCOME_INTERRUPTED))
        return;
    if (!process->current && !process->end.cases)
        process->current = queue->sent.first ?: queue->reserve.first;
    if (process->current) {
        process_end_attempt(process, ending);
        return;
    }
    memory_judge(process, &ending);
    if (!outcome_is_clean(attempt->outcome) && !suite->rechecking &&
        !process->run->loop->stop_requests && !(process->context.devices & process->run->lost)) {
        attempt_complete(process->run, attempt, suite->suite->name, &process->child.output,
                         &process->worker.environment, false);
        suite_problem(suite, "a process failed outside its tests", attempt, false);
    }
}

static void retire(struct process *process, struct ending ending)
{
    record_exit(process, ending);
    memory_count(process);
    process_return_jobs(process, true);
    slots_return(&process->worker.slots);
    process->queue.state = WORKER_GONE;
    if (process->is_detached) /* to be freed with the others */
        TAILQ_INSERT_TAIL(&process->run->schedule->queues, &process->queue, link);
}

static void exited(struct child *child)
{
    struct process *process = child->owner;
    int status = child->wait_status;
    process->end.wait_status = status;
    process->end.stopped = child->stopping;
    process->end.timed_out = child->timed_out;
    process->context.killed =
        !child->stopping &&
        (WIFEXITED(status) ? WEXITSTATUS(status) - STATUS_SIGNAL : WTERMSIG(status)) == SIGKILL;
    /* Descendants in another session may still hold a device, a port or a lock. */
    bool cut_short = process->end.damaged || child->stopping || !WIFEXITED(status) ||
                     (process->current && process->worker.feeding != FEED_ONE);
    if (cut_short)
        descendants_kill_marked(process->mark);
    retire(process, judge_exit(process));
}

bool worker_spawn(struct worker *worker, const char *const *arguments, const char *folder,
                  struct error *error)
{
    struct process *process = process_of_worker(worker);
    /* A test that passes leaves no log, but it may write its own secrets to an artifact. */
    if (process->run->cell->artifacts.count)
        run_find_secrets(process->run, &worker->environment);
    struct command command = {memory_wrap(process, arguments), &worker->environment,
                              folder ?: worker->suite->suite->folder, .dies_with_parent = true};
    return child_start(process->run->loop, &process->child, &command, error);
}

void worker_leave_services(struct worker *worker)
{
    process_of_worker(worker)->child.leaves_services = true;
}

void worker_set_main_process(struct worker *worker, pid_t id)
{
    struct child *child = &process_of_worker(worker)->child;
    /* Behind a wrapper that has its own process ids, the number means nothing here. */
    if (id <= 0 || getpgid(id) != child->exit.process)
        return;
    child->main_process = id;
    child->stop_signal = WORKER_STOP_SIGNAL;
}

void worker_send(struct worker *worker, const struct value *request)
{
    child_send(&process_of_worker(worker)->child, request);
}

void worker_ready(struct worker *worker)
{
    struct process *process = process_of_worker(worker);
    if (process->queue.state == WORKER_STARTING)
        process->queue.state = WORKER_OPEN;
    process_set_idle_deadline(process);
}

/* A test with slots picks its devices itself, from among all that the run inherited. */
static void give_devices(struct process *process)
{
    struct worker *worker = &process->worker;
    const struct claims *claims = process->queue.profile->claims;
    worker->slots = slots_take(&worker->arena, claims->pool, process->run->lost, &claims->slots);
    array_each (demand, &worker->slots)
        process->context.devices |= demand->given->device;
    if (!worker->slots.count)
        process->context.devices =
            visible_arrange(process->run, &process->queue, &worker->arena, &worker->environment);
    else if (!process->context.devices)
        process->context.devices = process->queue.devices;
}

static bool prepare(struct process *process, struct error *error)
{
    struct worker *worker = &process->worker;
    struct arena *arena = &worker->arena;
    struct environment *environment = &worker->environment;
    *environment = environment_copy(arena, &worker->suite->environment);
    suite_set_variables(arena, environment, process->queue.profile->variables,
                        worker->suite->suite->settings.env);
    give_devices(process);
    if (!(worker->folder = run_make_folder(process->run, arena, error)))
        return false;
    process->mark = arena_format(arena, MARK_VARIABLE "=%s", worker->folder);
    environment_set(arena, environment, MARK_VARIABLE, worker->folder);
    environment_set(arena, environment, "TMPDIR", worker->folder);
    environment_set(arena, environment, "TEST_TMPDIR", worker->folder);
    environment_set(arena, environment, METRICS_VARIABLE,
                    path_join(arena, worker->folder, METRICS_FILE));
    if (worker->feeding == FEED_ONE && !environment_get(environment, GOOGLE_BENCHMARK_VARIABLE))
        environment_set(arena, environment, GOOGLE_BENCHMARK_VARIABLE,
                        path_join(arena, worker->folder, GOOGLE_BENCHMARK_FILE));
    return true;
}

static bool number_is_taken(struct schedule *schedule, int number)
{
    struct worker_queue *queue;
    TAILQ_FOREACH (queue, &schedule->queues, link)
        if (queue->state != WORKER_GONE && process_of_queue(queue)->worker.number == number)
            return true;
    return false;
}

static void register_worker(struct process *process)
{
    struct schedule *schedule = process->run->schedule;
    while (number_is_taken(schedule, process->worker.number))
        process->worker.number++;
    struct worker_queue *queue;
    TAILQ_FOREACH (queue, &schedule->queues, link)
        if (queue->state != WORKER_GONE)
            process_of_queue(queue)->context.crowded = process->context.crowded = true;
    TAILQ_INSERT_TAIL(&schedule->queues, &process->queue, link);
}

struct worker *worker_start(struct chunk *chunk, device_set devices)
{
    const struct profile *profile = chunk->profile;
    bool is_stream = profile->feeding == FEED_STREAM;
    struct process *process = malloc(sizeof *process);
    if (!process)
        out_of_memory();
    *process = (struct process){
        .worker = {profile->suite, .feeding = profile->feeding, .output = &process->child.output},
        .queue = {is_stream ? WORKER_STARTING : WORKER_CLOSED, profile, chunk->sharing, devices,
                  .is_used = chunk->jobs.count},
        .run = profile->suite->record->run,
        .child = {.owner = process, .on_deadline = deadline_passed, .on_exit = exited},
        .since = clock_now(),
    };
    struct worker *worker = &process->worker;
    process->child.on_message = is_stream ? on_message : NULL;
    process->child.on_output = kind_of(process)->read ? read_output : NULL;
    job_list_move(is_stream ? &process->queue.reserve : &process->queue.sent, &chunk->jobs);
    register_worker(process);

    struct error error;
    if (!prepare(process, &error) || !kind_of(process)->start(worker, &error)) {
        retire(process, (struct ending){attempt_from_error(&worker->arena, &error)});
        return NULL;
    }
    if (profile->feeding == FEED_ONE)
        worker_case_started(worker, process->queue.sent.first);
    if (!process->child.deadline.active)
        process_set_idle_deadline(process);
    return worker;
}

void worker_feed(struct worker_queue *queue)
{
    SCOPED_ARENA(scratch);
    struct process *process = process_of_queue(queue);
    struct job *job = queue->reserve.first;
    job_list_append(&queue->sent, job);
    const struct value *request = kind_of(process)->request(&process->worker, &scratch, job);
    if (request)
        child_send(&process->child, request);
}

void worker_close(struct worker_queue *queue)
{
    struct process *process = process_of_queue(queue);
    queue->state = WORKER_CLOSED;
    process_return_jobs(process, false);
    child_end_input(&process->child);
}

void workers_apply_stops(struct run *run)
{
    struct worker_queue *queue;
    TAILQ_FOREACH (queue, &run->schedule->queues, link) {
        struct process *process = process_of_queue(queue);
        child_apply_stop_requests(&process->child);
        if (process->context.devices & run->lost)
            child_stop(&process->child);
    }
}

static void release(struct process *process)
{
    if (process->worker.folder)
        run_remove_folder(process->run, process->worker.folder);
    child_release(&process->child);
    arena_release(&process->worker.arena);
    free(process);
}

void worker_detach(struct worker *worker)
{
    struct process *process = process_of_worker(worker);
    TAILQ_REMOVE(&process->run->schedule->queues, &process->queue, link);
    process->is_detached = true;
}

/* GitHub gives a cancelled step 7.5 seconds, in which gridci's own results must be saved too. */
void worker_wait(struct worker *worker)
{
    enum { SECONDS_WHEN_STOPPED = 2 };
    struct process *process = process_of_worker(worker);
    struct run *run = process->run;
    int earlier_requests = run->loop->stop_requests;
    child_end_input(&process->child);
    worker_set_deadline(worker, earlier_requests ? SECONDS_WHEN_STOPPED
                                                 : worker->suite->settings->compile_timeout);
    while (process->child.running) {
        if (run->loop->stop_requests != earlier_requests || earlier_requests > 1)
            child_apply_stop_requests(&process->child);
        loop_step(run->loop);
    }
    workers_reap(run);
}

void workers_reap(struct run *run)
{
    for (struct worker_queue *queue = TAILQ_FIRST(&run->schedule->queues), *next; queue;
         queue = next) {
        next = TAILQ_NEXT(queue, link);
        if (queue->state != WORKER_GONE)
            continue;
        struct process *process = process_of_queue(queue);
        TAILQ_REMOVE(&run->schedule->queues, queue, link);
        release(process);
    }
}
