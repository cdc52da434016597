#include "orchestrator/agent/slot/slot.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/stat.h>
#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/agent/state/lock.h"
#include "runners/engine/shell.h"

enum {
    MOST_DOUBLINGS = 6,
    SHORT_PAUSES_PER_RECHECK = 10,
    ON_CHANGE_SECONDS = 5 * 60,
};

static const char *own_path(struct slot *slot, struct arena *arena, const char *name)
{
    return record_path(arena, slot->agent->state_dir, slot->plan->number, name);
}

bool slot_is_stopping(const struct slot *slot)
{
    return slot->dismissed || slot->loop.stop_requests > 0;
}

bool slot_is_hurried(const struct slot *slot)
{
    return slot->loop.stop_requests > 1;
}

bool slot_is_in_service(const struct slot *slot)
{
    return !slot->drained && !slot->record.failed_checks;
}

void slot_wait(struct slot *slot, double until)
{
    struct timer timer = {0};
    if (isfinite(until))
        loop_set_timer(&slot->loop, &timer, until - clock_now());
    loop_step(&slot->loop);
    loop_cancel_timer(&timer);
}

bool slot_save(struct slot *slot)
{
    struct error error;
    if (record_save(&slot->record, slot->agent->state_dir, slot->plan->number, &error))
        return true;
    agent_log(slot->agent, slot->plan->number, STYLE_RED, "%s", error.message);
    return false;
}

void slot_set_activity(struct slot *slot, enum activity activity, const char *note)
{
    if (slot->record.activity == activity && text_equal(slot->record.note, note))
        return;
    slot->record.activity = activity;
    RECORD_SET(slot->record.note, note);
    slot_save(slot);
}

/* The pause after the `count`th failure in a row. */
static double growing_pause(double first, int count)
{
    return ldexp(first, count > MOST_DOUBLINGS ? MOST_DOUBLINGS : count - 1);
}

void slot_back_off(struct slot *slot, const struct error *error)
{
    SCOPED_ARENA(scratch);
    /* Uneven, so that the slots of a fleet do not all come back at once. */
    double pause = growing_pause(slot->agent->first_retry, ++slot->setbacks) *
                   (1 + (double)(os_random() % 256) / 1024);
    pause = fmax(pause, registry_hold(&slot->registry));
    slot->next_try = clock_now() + pause;
    agent_log(slot->agent, slot->plan->number, STYLE_YELLOW, "%s; trying again in %s",
              error->message, duration_text(&scratch, pause));
}

/* An index that has come to mean another card would otherwise pass for the one that is gone. */
static const char *wrong_devices(struct arena *arena, const struct slot_plan *plan,
                                 const struct value *findings)
{
    struct devices seen = layout_read_devices(arena, findings);
    if (seen.count != plan->devices.count)
        return arena_format(arena, "a job would see %zu devices, and the slot has %zu", seen.count,
                            plan->devices.count);
    array_each (device, &seen)
        if (device->uuid && text_index(device->uuid, plan->devices.items) < 0)
            return arena_format(arena, "a job would see %s, which is not the slot's", device->uuid);
    return NULL;
}

bool slot_check(struct slot *slot, struct arena *arena, const bool *interrupted,
                const char **failure)
{
    const struct value *task =
        helper_task_check(arena, slot->agent, slot->layout->kind, (int)slot->plan->devices.count);
    struct helper helper = {.arena = arena};
    struct error error;
    const struct value *findings = NULL;
    bool abandoned = false;
    if (helper_start(&helper, &slot->loop, &slot->post, task, &error)) {
        while (helper.child.running) {
            loop_step(&slot->loop);
            abandoned = slot_is_stopping(slot) || (interrupted && *interrupted);
            if (abandoned)
                child_kill(&helper.child);
        }
        findings = helper_finish(&helper, &error);
    }
    *failure = findings ? helper_check_failure(arena, findings)
                        : arena_format(arena, "the check did not finish: %s", error.message);
    if (!*failure)
        *failure = wrong_devices(arena, slot->plan, findings);
    return !abandoned;
}

static void end_quarantine(struct record *record)
{
    record->failed_checks = record->clean_checks = 0;
    record->held_until = 0;
    *record->reason = '\0';
}

double slot_short_pause(const struct slot *slot)
{
    return slot->agent->recheck / SHORT_PAUSES_PER_RECHECK;
}

void slot_judge(struct slot *slot, const char *failure)
{
    const struct agent *agent = slot->agent;
    struct record *record = &slot->record;
    double pause = slot_short_pause(slot);
    slot->passed = !failure;
    bool changes = failure || record->failed_checks;
    SCOPED_ARENA(scratch);
    if (failure) {
        record->clean_checks = 0;
        RECORD_SET(record->reason, failure);
        pause = growing_pause(pause, ++record->failed_checks);
        agent_log(agent, slot->plan->number, STYLE_RED, "failed its check: %s; next check in %s",
                  failure, duration_text(&scratch, pause));
    } else if (record->failed_checks) {
        agent_log(agent, slot->plan->number, STYLE_PLAIN, "clean check %d of %d",
                  ++record->clean_checks, CLEAN_CHECKS_TO_RETURN);
        if (record->clean_checks >= CLEAN_CHECKS_TO_RETURN)
            end_quarantine(record);
    }
    slot->next_check = clock_now() + (record->failed_checks ? pause : agent->recheck);
    if (changes)
        slot_save(slot);
}

static void run_on_change(struct slot *slot, enum slot_state previous)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = &scratch;
    const char *facts[][2] = {
        {"GRIDCI_SLOT", arena_format(arena, "%d", slot->plan->number)},
        {"GRIDCI_SLOT_DEVICES", text_join(arena, &slot->plan->devices, ",")},
        {"GRIDCI_STATE", slot_state_names[slot->record.state]},
        {"GRIDCI_PREVIOUS_STATE", slot_state_names[previous]},
        {"GRIDCI_REASON", slot->record.reason},
    };
    struct environment environment = environment_inherited(arena);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        environment_set(arena, &environment, facts[i][0], facts[i][1]);

    struct strings words = shell_command(arena, &environment, slot->agent->on_change);
    struct child child = {0};
    struct error error;
    if (child_start(&slot->loop, &child, &(struct command){words.items, &environment}, &error)) {
        child_set_deadline(&child, ON_CHANGE_SECONDS);
        while (child.running) {
            if (slot_is_hurried(slot))
                child_stop(&child);
            loop_step(&slot->loop);
        }
        error_set(&error, STATUS_FAILED, "%s: %s", spawn_describe_end(arena, child.wait_status),
                  capture_last_line(&child.output, arena));
    }
    if (!child_succeeded(&child))
        agent_log(slot->agent, slot->plan->number, STYLE_YELLOW, "--on-change failed: %s",
                  error.message);
    child_release(&child);
}

void slot_announce(struct slot *slot)
{
    struct record *record = &slot->record;
    enum slot_state previous = record->state;
    record->state = record->failed_checks ? SLOT_QUARANTINED : SLOT_HEALTHY;
    if (slot->drained)
        record->state = SLOT_DRAINED;
    if (record->state == previous)
        return;
    SCOPED_ARENA(scratch);
    RECORD_SET(record->since, clock_timestamp(&scratch));
    slot_save(slot);
    agent_log(slot->agent, slot->plan->number,
              record->state == SLOT_HEALTHY ? STYLE_GREEN : STYLE_YELLOW, "%s, and was %s",
              slot_state_names[record->state], slot_state_names[previous]);
    if (slot->agent->on_change)
        run_on_change(slot, previous);
}

static void heed_orders(struct slot *slot)
{
    SCOPED_ARENA(scratch);
    slot->drained = file_exists(own_path(slot, &scratch, "drain"));
    const char *clear = own_path(slot, &scratch, "clear");
    if (!file_exists(clear))
        return;
    end_quarantine(&slot->record);
    slot->record.faulty_jobs = 0;
    slot->passed = false;
    slot->next_check = slot->next_try = 0;
    slot_save(slot);
    unlink(clear);
}

static void woken(void *owner)
{
    struct slot *slot = owner;
    char reasons[256];
    ssize_t count = read(slot->wake.descriptor, reasons, sizeof reasons);
    if (count > 0 && memchr(reasons, WAKE_FOR_CHECK, (size_t)count))
        slot->check_demanded = true;
    slot->woken = true;
    heed_orders(slot);
}

static void dismissed(void *owner)
{
    struct slot *slot = owner;
    slot->dismissed = true;
    loop_unwatch(&slot->lifeline);
}

static bool claim(struct slot *slot, struct error *error)
{
    const char *lock = own_path(slot, &slot->arena, "slot.lock");
    for (int tries = 1; !slot_is_stopping(slot); tries++) {
        slot->claimed = lock_take(lock, LOCK_ALONE, error);
        if (slot->claimed || error->cause != EAGAIN)
            return slot->claimed;
        if (tries == 1)
            agent_log(slot->agent, slot->plan->number, STYLE_PLAIN,
                      "waiting for the earlier agent's work here to end");
        slot_wait(slot, clock_now() + growing_pause(0.02, tries));
    }
    return true;
}

/* Opened for writing too, or it would be at its end whenever nobody else had it open. */
static bool listen_for_orders(struct slot *slot, struct error *error)
{
    const char *path = own_path(slot, &slot->arena, "wake");
    mode_t mode = S_IRUSR | S_IWUSR | (slot->agent->gate_label ? S_IWGRP | S_IWOTH : 0);
    mkfifo(path, mode);
    slot->wake = (struct watch){open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC), POLLIN, woken, slot};
    if (slot->wake.descriptor < 0 || fchmod(slot->wake.descriptor, mode) != 0)
        return error_system(error, "cannot open %s", path);
    loop_watch(&slot->loop, &slot->wake);
    heed_orders(slot);
    return true;
}

/* The runner's .env may move a job's home, but not change what devices it sees. */
static void make_post(struct slot *slot)
{
    struct arena *arena = &slot->arena;
    const struct slot_plan *plan = slot->plan;
    struct post *post = &slot->post;
    *post = (struct post){.account = plan->account,
                          .environment = environment_copy(arena, &slot->layout->environment),
                          .folder = own_path(slot, arena, "job"),
                          .lock = own_path(slot, arena, "deputy.lock")};
    if (slot->layout->cgroup)
        post->cgroup = arena_format(arena, "%s/gridci-%s-%d", slot->layout->cgroup,
                                    slot->layout->id, plan->number);

    const char *defaults[][2] = {
        {"HOME", path_join(arena, post->folder, "home")},
        {"TMPDIR", path_join(arena, post->folder, "tmp")},
        {"USER", plan->account.name},
        {"LOGNAME", plan->account.name},
        {"GRIDCI_SLOT", arena_format(arena, "%d", plan->number)},
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (!environment_get(&post->environment, defaults[i][0]))
            environment_set(arena, &post->environment, defaults[i][0], defaults[i][1]);
    environment_set_all(arena, &post->environment, plan->variables);
}

bool slot_open(struct slot *slot, int lifeline, struct error *error)
{
    setsid(); /* out of the reach of signals to the agent's group, such as a terminal's */
    os_adopt_orphans();
    if (!loop_open(&slot->loop, error))
        return false;
    slot->lifeline = (struct watch){lifeline, POLLIN, dismissed, slot};
    loop_watch(&slot->loop, &slot->lifeline);
    slot->registry = (struct registry){.agent = slot->agent, .loop = &slot->loop};
    make_post(slot);
    if (!file_make_folders(own_path(slot, &slot->arena, ""), error) || !claim(slot, error))
        return false;
    if (!slot->claimed)
        return true;
    slot->record = record_load(slot->agent->state_dir, slot->plan->number);
    slot->next_check = clock_now() + fmax(slot->record.held_until - (double)time(NULL), 0);
    if (!*slot->record.since)
        RECORD_SET(slot->record.since, clock_timestamp(&slot->arena));
    return listen_for_orders(slot, error);
}

void slot_close(struct slot *slot)
{
    if (slot->claimed)
        slot_set_activity(slot, ACTIVITY_STOPPED, "");
    registry_close(&slot->registry);
    arena_release(&slot->arena);
}
