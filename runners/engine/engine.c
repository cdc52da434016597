#include "runners/engine/engine.h"

#include <sys/param.h>

#include "runners/engine/attempt.h"
#include "runners/engine/blame.h"
#include "runners/engine/chunks.h"
#include "runners/engine/process.h"
#include "runners/engine/selection.h"
#include "runners/engine/visible.h"

void engine_open(struct run *run)
{
    run->schedule = arena_new(run->arena, struct schedule);
    TAILQ_INIT(&run->schedule->waiting);
    TAILQ_INIT(&run->schedule->queues);
}

static void update_machine(struct run *run)
{
    struct machine *machine = &run->schedule->machine;
    const struct health *health = run->health;
    run->schedule->over = run_is_over(run);
    machine->lost = run->lost;
    if (!health || machine->devices)
        return;
    machine->devices = (int)MIN(health->devices.count, MOST_DEVICES);
    machine->is_host = health->kind == DEVICE_CPU;
    for (int i = 0; i < machine->devices; i++) {
        const struct device *device = &health->devices.items[i];
        machine->memory[i] = (double)(device->free_memory ?: device->memory);
        machine->single |= (device_set)device->admits_one_process << i;
    }
}

/* With the health check off, devices are listed only if the settings need to assign them. */
static void find_devices_for(struct run *run, const struct settings *settings)
{
    if ((settings->devices_per_test || settings->vram != 0) && !run_is_over(run))
        run_devices(run);
}

static struct action place_idle(struct suite_run *suite, struct schedule *schedule)
{
    struct chunk like = {profile_of(suite, NULL)};
    return scheduler_place(schedule, &like);
}

int suite_count_workers(struct suite_run *suite)
{
    SCOPED_ARENA(scratch);
    struct run *run = suite->record->run;
    find_devices_for(run, suite->settings);
    update_machine(run);
    struct schedule model = {.machine = run->schedule->machine};
    TAILQ_INIT(&model.queues);
    int count = 0;
    for (struct action action; (action = place_idle(suite, &model)).type == ACTION_START; count++) {
        struct worker_queue *queue = arena_new(&scratch, struct worker_queue);
        *queue =
            (struct worker_queue){.profile = profile_of(suite, NULL), .devices = action.devices};
        TAILQ_INSERT_TAIL(&model.queues, queue, link);
    }
    return MAX(count, 1);
}

/* A suite that needs more devices than there are still gets a worker, to list its tests. */
struct worker *suite_start_worker(struct suite_run *suite)
{
    struct run *run = suite->record->run;
    find_devices_for(run, suite->settings);
    update_machine(run);
    struct action action = place_idle(suite, run->schedule);
    if (action.type != ACTION_START && !TAILQ_EMPTY(&run->schedule->queues))
        return NULL;
    return worker_start(&(struct chunk){profile_of(suite, NULL)}, action.devices);
}

/* The first worker of an idle machine sees all of its devices, in the order that it inherited. */
static void place_early(struct suite_run *suite, struct process *process)
{
    struct run *run = suite->record->run;
    struct worker *worker = &process->worker;
    struct worker_queue *queue = &process->queue;
    update_machine(run);
    TAILQ_REMOVE(&run->schedule->queues, queue, link);
    queue->devices = place_idle(suite, run->schedule).devices;
    TAILQ_INSERT_TAIL(&run->schedule->queues, queue, link);
    queue->profile = profile_of(suite, NULL);
    queue->state = WORKER_OPEN;
    process->context.devices = visible_arrange(run, queue, &worker->arena, &worker->environment);
}

const struct health *suite_devices_with_worker(struct suite_run *suite, enum device_kind kind)
{
    struct run *run = suite->record->run;
    find_devices_for(run, suite->settings);
    struct worker *early = run->health ? NULL : suite_start_worker(suite);
    struct process *process = early ? process_of_worker(early) : NULL;
    if (process)
        process->queue.state = WORKER_UNPLACED;

    const struct health *health = run_devices(run);
    bool matches = health && health->kind == kind && !run_is_over(run);
    bool is_waiting = process && process->queue.state == WORKER_UNPLACED;
    if (is_waiting && matches)
        place_early(suite, process);
    else if (is_waiting)
        worker_discard(early);
    else if (matches)
        suite_start_worker(suite);
    return health;
}

void suite_wait(struct suite_run *suite)
{
    struct run *run = suite->record->run;
    workers_apply_stops(run);
    loop_step(run->loop);
    workers_reap(run);
}

/* The kind may find that some of the jobs cannot run, now that their turn has come. */
static void start(struct schedule *schedule, struct chunk *chunk, device_set devices)
{
    const struct suite_kind *kind = chunk->profile->suite->record->kind;
    TAILQ_REMOVE(&schedule->waiting, chunk, link);
    for (struct job *job = chunk->jobs.first, *next; job && kind->admit; job = next) {
        next = job->record->next;
        kind->admit(job);
    }
    if (chunk->jobs.count)
        worker_start(chunk, devices);
}

static void skip_for_lack_of_devices(struct run *run, struct chunk *chunk)
{
    const char *why = arena_format(run->arena, "it needs %d devices", chunk->profile->devices);
    TAILQ_REMOVE(&run->schedule->waiting, chunk, link);
    while (chunk->jobs.first)
        suite_settle(chunk->jobs.first, (struct attempt){OUTCOME_SKIPPED, .message = why});
}

static void steal(struct worker_queue *thief, struct job *job)
{
    for (struct job *next; job; job = next) {
        next = job->record->next;
        job_list_append(&thief->reserve, job);
    }
    thief->is_used = true;
}

static void perform(struct run *run, struct action action)
{
    switch (action.type) {
    case ACTION_START:
        start(run->schedule, action.chunk, action.devices);
        break;
    case ACTION_ADOPT:
        TAILQ_REMOVE(&run->schedule->waiting, action.chunk, link);
        job_list_move(&action.queue->reserve, &action.chunk->jobs);
        action.queue->sharing = action.chunk->sharing;
        action.queue->is_used = true;
        break;
    case ACTION_STEAL:
        steal(action.queue, action.job);
        break;
    case ACTION_FEED:
        worker_feed(action.queue);
        break;
    case ACTION_CLOSE:
        worker_close(action.queue);
        break;
    case ACTION_TOO_FEW:
        skip_for_lack_of_devices(run, action.chunk);
        break;
    case ACTION_LOST:
        run_problem(run, BLAME_MACHINE, NULL, "too few healthy devices are left for %s",
                    action.chunk->jobs.first->test->id);
        break;
    case ACTION_WAIT:
        break;
    }
}

/* Performs actions until the scheduler says to wait. Nothing starts while a device is suspect. */
static void act(struct run *run)
{
    for (;;) {
        blame_review(run);
        workers_reap(run);
        workers_apply_stops(run);
        update_machine(run);
        struct action action = scheduler_next(run->schedule);
        if (blame_is_pending(run))
            continue;
        if (action.type == ACTION_WAIT)
            return;
        perform(run, action);
    }
}

static bool is_review_due(const struct run *run)
{
    array_each (job, &run->jobs)
        if ((*job)->record->awaits_review)
            return true;
    return false;
}

void engine_drain(struct run *run)
{
    struct schedule *schedule = run->schedule;
    for (act(run); !TAILQ_EMPTY(&schedule->queues) || blame_confirm(run); act(run))
        if (!TAILQ_EMPTY(&schedule->queues))
            loop_step(run->loop);

    struct chunk *chunk = TAILQ_FIRST(&schedule->waiting);
    if (chunk && !run_is_over(run) && !is_review_due(run))
        run_problem(run, BLAME_CODE, NULL, "%s waits for a test that never ends",
                    chunk->jobs.first->test->id);
    TAILQ_FOREACH (chunk, &schedule->waiting, link)
        while (chunk->jobs.first)
            attempt_give_up(chunk->jobs.first);
    TAILQ_INIT(&schedule->waiting);
}

void engine_run(struct run *run, struct suite_run *suites, size_t count)
{
    SCOPED_ARENA(scratch);
    struct jobs jobs = {0};
    for (struct suite_run *suite = suites; suite < suites + count && !run->options->list; suite++) {
        size_t first = jobs.count;
        selection_order(&scratch, suite, &jobs);
        for (size_t i = first; i < jobs.count; i++) {
            find_devices_for(run, jobs.items[i]->settings);
            if (TAILQ_EMPTY(&run->schedule->queues))
                suite->record->estimate += jobs.items[i]->record->estimate;
        }
    }
    chunks_add(run->schedule, &jobs);
    engine_drain(run);
}
