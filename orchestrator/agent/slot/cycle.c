#include "orchestrator/agent/slot/cycle.h"

#include <math.h>
#include <signal.h>

#include "base/clock.h"
#include "base/process/descendants.h"
#include "orchestrator/agent/slot/job_watch.h"
#include "orchestrator/agent/slot/listener.h"
#include "orchestrator/agent/slot/quarantine.h"
#include "orchestrator/agent/slot/workspace.h"
#include "orchestrator/agent/state/labels.h"
#include "orchestrator/agent/state/lock.h"

static const char *runner_name(struct arena *arena, const struct slot *slot)
{
    return layout_runner_name(arena, slot->layout, slot->plan->number);
}

/* GitHub refuses to remove a busy runner, so killing a removed one cannot lose a job. */
static bool deregister(struct slot *slot, struct error *error)
{
    struct record *record = &slot->record;
    SCOPED_ARENA(scratch);
    if (!record->registered)
        return true;
    if (!registry_remove(&slot->registry, runner_name(&scratch, slot), record->runner_id, error))
        return false;
    record->registered = false;
    record->runner_id = 0;
    slot_save(slot);
    return true;
}

/* Returns the runner's configuration. */
static const char *register_runner(struct slot *slot, struct arena *arena, struct error *error)
{
    struct strings labels = {0};
    labels_add(arena, &labels, "self-hosted");
    array_each (label, &slot->plan->labels)
        labels_add(arena, &labels, *label);
    array_each (label, &slot->agent->labels)
        labels_add(arena, &labels, *label);

    struct record *record = &slot->record;
    if (!deregister(slot, error))
        return NULL;
    record->registered = true;
    if (!record_save(record, slot->agent->state_dir, slot->plan->number, error))
        return NULL;
    const char *configuration = registry_register(&slot->registry, arena, runner_name(arena, slot),
                                                  &labels, &record->runner_id, error);
    if (configuration)
        slot_save(slot);
    return configuration;
}

static void withdraw(struct slot *slot, struct listener *listener)
{
    enum { MOST_TRIES = 3 };
    struct error error;
    bool removed = deregister(slot, &error);
    if (!removed && error.cause == REGISTRY_BUSY) {
        slot_back_off(slot, &error); /* a job is on its way */
        return;
    }
    /*
     * Killing a runner that is still registered may lose an arriving job, so retry first. An
     * unhealthy device would lose that job anyway.
     */
    if (!removed && !slot->record.failed_checks && ++listener->failed_withdrawals < MOST_TRIES) {
        slot->next_try = clock_now() + slot->agent->first_retry;
        return;
    }
    slot_wait(slot, 0); /* read any output that says that a job has started */
    if (!listener->has_job)
        child_kill(&listener->helper.child);
}

static void recheck(struct slot *slot, struct listener *listener)
{
    SCOPED_ARENA(scratch);
    const char *failure;
    workspace_renew_link(slot);
    /* The check and a job both need the device, so an arriving job cancels the check. */
    if (slot_check(slot, &scratch, &listener->has_job, &failure))
        slot_record_check(slot, failure);
}

/* Returns when the runner has exited. */
static void supervise(struct slot *slot, struct listener *listener)
{
    struct child *child = &listener->helper.child;
    while (child->running) {
        bool wanted = slot_is_in_service(slot) && !slot_is_stopping(slot);
        double due = wanted ? slot->next_check : slot->next_try;
        if (slot_is_aborting(slot))
            child_stop(child);
        if (listener->has_job || child->stopping)
            slot_wait(slot, INFINITY);
        else if (clock_now() < due)
            slot_wait(slot, due);
        else if (wanted)
            recheck(slot, listener);
        else
            withdraw(slot, listener);
    }
}

/* GitHub removes a single-job runner after its job, so this works even if its output changes. */
static bool ran_job_unnoticed(struct slot *slot, const struct listener *listener)
{
    SCOPED_ARENA(scratch);
    struct github_runner runner;
    struct error error;
    return child_succeeded(&listener->helper.child) &&
           !registry_get(&slot->registry, &scratch, slot->record.runner_id, &runner, &error) &&
           error.cause == REGISTRY_ABSENT;
}

static bool offer_runner(struct slot *slot, struct arena *arena, bool *had_job, struct error *error)
{
    const char *configuration = register_runner(slot, arena, error);
    struct listener listener;
    if (!configuration || !listener_start(&listener, slot, arena, configuration, error))
        return false;
    supervise(slot, &listener);
    if (!listener.has_job && ran_job_unnoticed(slot, &listener)) {
        listener.has_job = true;
        slot->record.jobs++;
    }
    *had_job = listener.has_job;
    return listener_finish(&listener, error);
}

static bool check_and_offer(struct slot *slot, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *failure;
    slot_set_activity(slot, ACTIVITY_CHECKING, "");
    if (!slot_check(slot, &scratch, NULL, &failure))
        return true;
    slot_record_check(slot, failure);
    slot_update_state(slot);
    if (!slot_is_in_service(slot) || slot_is_stopping(slot))
        return true;

    struct helper watcher;
    bool had_job = false;
    job_watch_start(&watcher, slot, &scratch);
    bool offered = !slot_is_in_service(slot) || slot_is_stopping(slot) ||
                   offer_runner(slot, &scratch, &had_job, error);
    job_watch_finish(&watcher, slot, had_job);
    return offered;
}

static bool run_once(struct slot *slot, struct error *error)
{
    if (slot->drained || (slot->record.failed_checks && clock_now() < slot->next_check)) {
        if (!deregister(slot, error))
            return false;
        slot_set_activity(slot, ACTIVITY_WAITING, "");
        slot_wait(slot, slot->drained ? INFINITY : slot->next_check);
        return true;
    }
    bool done = workspace_make(slot, error) && check_and_offer(slot, error);
    /* Deregister now, or jobs go to a runner that is gone. The next round retries a failure. */
    struct error later;
    if (done || slot->record.runner_id)
        deregister(slot, &later);
    workspace_remove(slot);
    return done;
}

static void kill_tree(pid_t leader)
{
    SCOPED_ARENA(scratch);
    struct os_processes below = descendants_list(&scratch, leader, NULL);
    kill(-leader, SIGKILL);
    kill(leader, SIGKILL);
    array_each (process, &below)
        kill(process->id, SIGKILL);
}

/* Asks GitHub whether an orphaned runner is busy. If GitHub is down, looks for its children. */
static bool orphan_has_job(struct slot *slot, pid_t runner)
{
    SCOPED_ARENA(scratch);
    struct error error;
    if (clock_now() < slot->next_try)
        return true;
    if (deregister(slot, &error) ||
        (error.cause != REGISTRY_BUSY && !descendants_list(&scratch, runner, NULL).count))
        return false;
    error_wrap(&error, "adopted a job from an agent that was killed");
    slot_back_off(slot, &error);
    return true;
}

/* After the agent and its slot were both killed: lets a job finish, and ends the rest. */
static void recover(struct slot *slot)
{
    enum { MOST_KILLS = 50 }; /* the health check will find one that is stuck in a driver */
    const double poll_seconds = 0.2;
    const double id_lasts_seconds = 5; /* after that, the process id may have been reused */
    const char *lock = slot->context.lock;
    int kills = 0;
    for (pid_t holder; kills < MOST_KILLS && (holder = lock_holder(lock)) > 0;) {
        double seen = clock_now();
        bool unwanted = slot_is_aborting(slot) || !orphan_has_job(slot, holder);
        if (unwanted && lock_holder(lock) == holder) {
            kill_tree(holder);
            kills++;
        }
        slot_wait(slot, clock_now() + poll_seconds);
        if (lock_holder(lock) != holder && clock_now() - seen < id_lasts_seconds)
            kill(-holder, SIGKILL);
    }
    slot->next_try = 0;
    workspace_remove(slot);
}

void cycle_run(struct slot *slot)
{
    struct error error;
    recover(slot);
    for (slot_update_state(slot); !slot_is_stopping(slot); slot_update_state(slot)) {
        if (clock_now() < slot->next_try) {
            slot_wait(slot, slot->next_try);
        } else if (!run_once(slot, &error)) {
            slot_set_activity(slot, ACTIVITY_WAITING, error.message);
            slot_back_off(slot, &error);
        }
    }
    if (!deregister(slot, &error))
        slot_log(slot, STYLE_YELLOW, "%s; the next start will remove its runner", error.message);
}
