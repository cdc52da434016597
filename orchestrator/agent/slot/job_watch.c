#include "orchestrator/agent/slot/job_watch.h"

#include <math.h>
#include <time.h>

#include "base/clock.h"
#include "base/path.h"

enum { FIRST_HOLD_SECONDS = 60 * 60 };

const char *job_watch_file(struct arena *arena, const struct slot *slot)
{
    return path_join(arena, slot->context.folder, "device-fault");
}

void job_watch_start(struct helper *watcher, struct slot *slot, struct arena *arena)
{
    *watcher = (struct helper){.arena = arena};
    if (slot->layout->kind == DEVICE_CPU)
        return;
    struct job_context context = slot->context;
    context.lock = NULL; /* a holder of the lock would be mistaken for the runner */
    const struct value *task =
        helper_task_watch(arena, slot->agent, slot->layout->kind, job_watch_file(arena, slot));
    struct error error;
    if (!helper_start(watcher, &slot->loop, &context, task, &error))
        return;
    while (watcher->child.running && !watcher->reply && !slot_is_stopping(slot))
        loop_step(&slot->loop);
    loop_cancel_timer(&watcher->child.deadline);
}

/* Such a card passes every check, so it is held back for a time that doubles with each fault. */
static void hold(struct slot *slot, int faulty, const char *fault)
{
    SCOPED_ARENA(scratch);
    struct record *record = &slot->record;
    double pause = ldexp(FIRST_HOLD_SECONDS, faulty - FAULTY_JOBS_TO_QUARANTINE);
    record->failed_checks = record->failed_checks ?: 1;
    record->clean_checks = 0;
    record->held_until = (double)time(NULL) + pause;
    snprintf(record->reason, sizeof record->reason,
             "a device faulted in %d of its last %d jobs, last with %.400s", faulty,
             record->jobs < JOBS_REMEMBERED ? record->jobs : JOBS_REMEMBERED, fault);
    slot->next_check = clock_now() + pause;
    slot_log(slot, STYLE_RED, "%s; next check in %s", record->reason,
             duration_text(&scratch, pause));
}

static void count_job(struct slot *slot, const char *fault)
{
    struct record *record = &slot->record;
    if (!fault && !record->faulty_jobs)
        return;
    record->faulty_jobs = (record->faulty_jobs << 1 | (fault != NULL)) % (1U << JOBS_REMEMBERED);
    int faulty = __builtin_popcount(record->faulty_jobs);
    if (fault && faulty >= FAULTY_JOBS_TO_QUARANTINE)
        hold(slot, faulty, fault);
    else if (fault)
        slot_log(slot, STYLE_YELLOW, "warning: a device faulted during its job, with %.400s",
                 fault);
    slot_save(slot);
}

void job_watch_finish(struct helper *watcher, struct slot *slot, bool had_job)
{
    struct child *child = &watcher->child;
    if (slot->layout->kind == DEVICE_CPU)
        return;
    if (child->running) {
        child_set_deadline(child, 2 * slot->agent->probe_timeout);
        child_end_input(child);
    }
    while (child->running) {
        if (slot_is_aborting(slot) || (!watcher->reply && slot_is_stopping(slot)))
            child_kill(child);
        loop_step(&slot->loop);
    }
    struct error error;
    const struct value *reply = helper_finish(watcher, &error);
    if (had_job && reply)
        count_job(slot, value_get_text(reply, "fault", NULL));
    else if (had_job && !slot_is_aborting(slot))
        slot_log(slot, STYLE_YELLOW, "warning: its devices were not watched during the job: %s",
                 error.message);
}
