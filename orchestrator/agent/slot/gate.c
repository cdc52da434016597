#include "orchestrator/agent/slot/gate.h"

#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "orchestrator/agent/slot/quarantine.h"
#include "orchestrator/agent/slot/workspace.h"

/* The runner as GitHub reported it, and whether it has the gate label now. */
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

static bool set_label(struct slot *slot, struct gate *gate, bool open, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *label = slot->agent->gate_label;
    const char *marker = record_path(&scratch, slot->agent->state_dir, 0, "label-off");
    if (open)
        unlink(marker);
    if (open != gate->open) {
        if (!registry_set_label(&slot->registry, gate->runner.id, label, open, error))
            return false;
        slot_log(slot, STYLE_PLAIN, "%s the label %s %s %s", open ? "put" : "took", label,
                 open ? "on" : "off", gate->runner.name);
    }
    gate->open = open;
    struct error ignored; /* without the marker, a hook only waits longer */
    if (!open && !file_exists(marker))
        file_write(marker, "", 0, &ignored);
    slot_set_activity(slot, open ? ACTIVITY_LABEL_ON : ACTIVITY_LABEL_OFF, "");
    return true;
}

/* A failure does not count if a job started during the check, as the job may have caused it. */
static bool check(struct slot *slot, struct arena *arena, bool requested, struct gate *gate,
                  struct error *error)
{
    const char *failure = NULL;
    bool made = workspace_make(slot, error);
    bool finished =
        made && slot_check(slot, arena, requested ? NULL : &slot->check_requested, &failure);
    workspace_remove(slot);
    if (!finished)
        return made;
    if (failure && !requested && !look_up(slot, arena, gate, error))
        return false;
    if (!failure || requested || !gate->runner.busy)
        slot_record_check(slot, failure);
    return true;
}

/*
 * A check would disturb a job, so a busy runner is checked only when its hook asks. The label is
 * then removed first, because checking a hung device takes longer than the hook can wait.
 */
static bool update_gate(struct slot *slot, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct gate gate;
    if (!look_up(slot, &scratch, &gate, error))
        return false;
    bool requested = slot->check_requested;
    if (requested && !set_label(slot, &gate, false, error))
        return false;

    bool due = clock_now() >= slot->next_check;
    slot->passed = slot->passed && !requested;
    slot->check_requested = slot->woken = false;
    if (due || requested)
        /* A finished check overrides this. */
        slot->next_check = clock_now() + slot_short_pause(slot);
    if (!slot->drained && (requested || (due && !gate.runner.busy)) &&
        !check(slot, &scratch, requested, &gate, error))
        return false;
    return slot_is_stopping(slot) ||
           set_label(slot, &gate, slot_is_in_service(slot) && (gate.open || slot->passed), error);
}

static double next_update(const struct slot *slot)
{
    return fmax(slot->next_try, slot->woken || slot->failures ? 0 : slot->next_check);
}

void gate_run(struct slot *slot)
{
    workspace_remove(slot);
    while (!slot_is_stopping(slot)) {
        struct error error;
        if (clock_now() < next_update(slot)) {
            slot_wait(slot, next_update(slot));
        } else if (update_gate(slot, &error)) {
            slot->failures = 0;
        } else {
            slot_set_activity(slot, ACTIVITY_WAITING, error.message);
            slot_back_off(slot, &error);
        }
        slot_update_state(slot);
    }
}
