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
#include "base/timestamp.h"
#include "orchestrator/agent/state/lock.h"

enum { MOST_DOUBLINGS = 6 };

static const char *own_path(struct slot *slot, struct arena *arena, const char *name)
{
    return record_path(arena, slot->agent->state_dir, slot->plan->number, name);
}

bool slot_is_stopping(const struct slot *slot)
{
    return slot->agent_stopped || slot->loop.stop_requests > 0;
}

bool slot_is_aborting(const struct slot *slot)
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
    slot_log(slot, STYLE_RED, "%s", error.message);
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

double slot_retry_delay(double first, int count)
{
    return ldexp(first, count > MOST_DOUBLINGS ? MOST_DOUBLINGS : count - 1);
}

void slot_back_off(struct slot *slot, const struct error *error)
{
    SCOPED_ARENA(scratch);
    /* Add jitter, so that the slots of a fleet do not all retry at once. */
    double pause = slot_retry_delay(slot->agent->first_retry, ++slot->failures) *
                   (1 + (double)(os_random() % 256) / 1024);
    pause = fmax(pause, registry_rate_limit_wait(&slot->registry));
    slot->next_try = clock_now() + pause;
    slot_log(slot, STYLE_YELLOW, "%s; trying again in %s", error->message,
             duration_text(&scratch, pause));
}

static void apply_requests(struct slot *slot)
{
    SCOPED_ARENA(scratch);
    slot->drained = file_exists(own_path(slot, &scratch, "drain"));
    const char *clear = own_path(slot, &scratch, "clear");
    if (!file_exists(clear))
        return;
    record_end_quarantine(&slot->record);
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
        slot->check_requested = true;
    slot->woken = true;
    apply_requests(slot);
}

static void agent_stopped(void *owner)
{
    struct slot *slot = owner;
    slot->agent_stopped = true;
    loop_unwatch(&slot->lifeline);
}

static bool claim(struct slot *slot, struct error *error)
{
    const char *lock = own_path(slot, &slot->arena, "slot.lock");
    for (int tries = 1; !slot_is_stopping(slot); tries++) {
        slot->claimed = lock_take(lock, LOCK_EXCLUSIVE, error);
        if (slot->claimed || error->cause != EAGAIN)
            return slot->claimed;
        if (tries == 1)
            slot_log(slot, STYLE_PLAIN, "waiting for the earlier agent's job to end");
        slot_wait(slot, clock_now() + slot_retry_delay(0.02, tries));
    }
    return true;
}

/* The FIFO is opened for writing too, or it would be at end-of-file whenever it had no writer. */
static bool open_wake_fifo(struct slot *slot, struct error *error)
{
    const char *path = own_path(slot, &slot->arena, "wake");
    mode_t mode = S_IRUSR | S_IWUSR | (slot->agent->gate_label ? S_IWGRP | S_IWOTH : 0);
    mkfifo(path, mode);
    slot->wake = (struct watch){open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC), POLLIN, woken, slot};
    if (slot->wake.descriptor < 0 || fchmod(slot->wake.descriptor, mode) != 0)
        return error_system(error, "cannot open %s", path);
    loop_watch(&slot->loop, &slot->wake);
    apply_requests(slot);
    return true;
}

/* The runner's .env may move a job's home, but not change what devices it sees. */
static void make_context(struct slot *slot)
{
    struct arena *arena = &slot->arena;
    const struct slot_plan *plan = slot->plan;
    struct job_context *context = &slot->context;
    *context =
        (struct job_context){.account = plan->account,
                             .environment = environment_copy(arena, &slot->layout->environment),
                             .folder = own_path(slot, arena, "job"),
                             .lock = own_path(slot, arena, RECORD_HELPER_LOCK)};
    if (slot->layout->cgroup)
        context->cgroup = arena_format(arena, "%s/gridci-%s-%d", slot->layout->cgroup,
                                       slot->layout->id, plan->number);

    const char *defaults[][2] = {
        {"HOME", path_join(arena, context->folder, "home")},
        {"TMPDIR", path_join(arena, context->folder, "tmp")},
        {"USER", plan->account.name},
        {"LOGNAME", plan->account.name},
        {"GRIDCI_SLOT", arena_format(arena, "%d", plan->number)},
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (!environment_get(&context->environment, defaults[i][0]))
            environment_set(arena, &context->environment, defaults[i][0], defaults[i][1]);
    environment_set_all(arena, &context->environment, plan->variables);
}

bool slot_open(struct slot *slot, int lifeline, struct error *error)
{
    setsid(); /* avoid signals to the agent's group, such as a terminal's */
    os_adopt_orphans();
    if (!loop_open(&slot->loop, error))
        return false;
    slot->lifeline = (struct watch){lifeline, POLLIN, agent_stopped, slot};
    loop_watch(&slot->loop, &slot->lifeline);
    slot->registry = (struct registry){.agent = slot->agent, .loop = &slot->loop};
    make_context(slot);
    if (!file_make_folders(own_path(slot, &slot->arena, ""), error) || !claim(slot, error))
        return false;
    if (!slot->claimed)
        return true;
    slot->record = record_load(slot->agent->state_dir, slot->plan->number);
    slot->next_check = clock_now() + fmax(slot->record.held_until - (double)time(NULL), 0);
    if (!*slot->record.since)
        RECORD_SET(slot->record.since, timestamp_now(&slot->arena));
    return open_wake_fifo(slot, error);
}

void slot_close(struct slot *slot)
{
    if (slot->claimed)
        slot_set_activity(slot, ACTIVITY_STOPPED, "");
    registry_close(&slot->registry);
    arena_release(&slot->arena);
}
