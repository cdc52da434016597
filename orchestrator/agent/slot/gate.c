#include "orchestrator/agent/slot/gate.h"

#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "orchestrator/agent/slot/workspace.h"

/* The runner as GitHub has it, and whether it has the gate label by now. */
struct gate {
    struct github_runner runner;
    bool open;
};

static bool look_up(struct slot *slot, struct arena *arena, struct gate *gate, struct error *error)
{
    if (!registry_get(&slot->registry, arena, slot->layout->gated_runner, &gate->runner, error))
        return false;
    gate->open = github_has_label(&gate->runner.labels, slot->agent->gate_label);
    return true;
}

static bool set_gate(struct slot *slot, struct gate *gate, bool open, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *label = slot->agent->gate_label;
    const char *sign = record_path(&scratch, slot->agent->state_dir, 0, "label-off");
    if (open)
        unlink(sign);
    if (open != gate->open) {
        if (!registry_set_label(&slot->registry, gate->runner.id, label, open, error))
            return false;
        agent_log(slot->agent, slot->plan->number, STYLE_PLAIN, "%s the label %s %s %s",
                  open ? "put" : "took", label, open ? "on" : "off", gate->runner.name);
    }
    gate->open = open;
    struct error ignored; /* without the sign, a hook only waits longer */
    if (!open && !file_exists(sign))
        file_write(sign, "", 0, &ignored);
    slot_set_activity(slot, open ? ACTIVITY_LABEL_ON : ACTIVITY_LABEL_OFF, "");
    return true;
}

/* A failure beside a job that began meanwhile may be the job's doing, and does not count. */
static bool check(struct slot *slot, struct arena *arena, bool demanded, struct gate *gate,
                  struct error *error)
{
    const char *failure = NULL;
    bool made = workplace_make(slot, error);
    bool finished =
        made && slot_check(slot, arena, demanded ? NULL : &slot->check_demanded, &failure);
    workplace_remove(slot);
    if (!finished)
        return made;
    if (failure && !demanded && !look_up(slot, arena, gate, error))
        return false;
    if (!failure || demanded || !gate->runner.busy)
        slot_judge(slot, failure);
    return true;
}

/*
 * A check would disturb a job, so a busy runner is checked only when its hook asks. Then the label
 * comes off first, as a device that hangs takes longer to condemn than the hook can wait.
 */
static bool review(struct slot *slot, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct gate gate;
    if (!look_up(slot, &scratch, &gate, error))
        return false;
    bool demanded = slot->check_demanded;
    if (demanded && !set_gate(slot, &gate, false, error))
        return false;

    bool due = clock_now() >= slot->next_check;
    slot->passed = slot->passed && !demanded;
    slot->check_demanded = slot->woken = false;
    if (due || demanded)
        slot->next_check = clock_now() + slot_short_pause(slot); /* unless a verdict moves it */
    if (!slot->drained && (demanded || (due && !gate.runner.busy)) &&
        !check(slot, &scratch, demanded, &gate, error))
        return false;
    return slot_is_stopping(slot) ||
           set_gate(slot, &gate, slot_is_in_service(slot) && (gate.open || slot->passed), error);
}

static double next_review(const struct slot *slot)
{
    return fmax(slot->next_try, slot->woken || slot->setbacks ? 0 : slot->next_check);
}

void gate_keep(struct slot *slot)
{
    workplace_remove(slot);
    while (!slot_is_stopping(slot)) {
        struct error error;
        if (clock_now() < next_review(slot)) {
            slot_wait(slot, next_review(slot));
        } else if (review(slot, &error)) {
            slot->setbacks = 0;
        } else {
            slot_set_activity(slot, ACTIVITY_WAITING, error.message);
            slot_back_off(slot, &error);
        }
        slot_announce(slot);
    }
}
