#include "orchestrator/agent/slot/quarantine.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "runners/engine/shell.h"

enum { SHORT_PAUSES_PER_RECHECK = 10, ON_CHANGE_SECONDS = 5 * 60 };

/* After a card is lost its index names another card, which must not pass in its place. */
static const char *wrong_devices(struct arena *arena, const struct slot_plan *plan,
                                 const struct devices *seen)
{
    if (seen->count != plan->devices.count)
        return arena_format(arena, "a job would see %zu devices, and the slot has %zu", seen->count,
                            plan->devices.count);
    array_each (device, seen)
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
    if (helper_start(&helper, &slot->loop, &slot->context, task, &error)) {
        while (helper.child.running) {
            loop_step(&slot->loop);
            abandoned = slot_is_stopping(slot) || (interrupted && *interrupted);
            if (abandoned)
                child_kill(&helper.child);
        }
        findings = helper_finish(&helper, &error);
    }
    struct health health = health_from_value(arena, findings);
    *failure = findings ? check_describe(arena, health_failure(&health))
                        : arena_format(arena, "the check did not finish: %s", error.message);
    if (!*failure)
        *failure = wrong_devices(arena, slot->plan, &health.devices);
    return !abandoned;
}

double slot_short_pause(const struct slot *slot)
{
    return slot->agent->recheck / SHORT_PAUSES_PER_RECHECK;
}

void slot_record_check(struct slot *slot, const char *failure)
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
        pause = slot_retry_delay(pause, ++record->failed_checks);
        agent_log(agent, slot->plan->number, STYLE_RED, "failed its check: %s; next check in %s",
                  failure, duration_text(&scratch, pause));
    } else if (record->failed_checks) {
        agent_log(agent, slot->plan->number, STYLE_PLAIN, "clean check %d of %d",
                  ++record->clean_checks, CLEAN_CHECKS_TO_RETURN);
        if (record->clean_checks >= CLEAN_CHECKS_TO_RETURN)
            record_end_quarantine(record);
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
            if (slot_is_aborting(slot))
                child_stop(&child);
            loop_step(&slot->loop);
        }
        error_set(&error, STATUS_FAILED, "%s: %s", spawn_describe_exit(arena, child.wait_status),
                  capture_last_line(&child.output, arena));
    }
    if (!child_succeeded(&child))
        slot_log(slot, STYLE_YELLOW, "--on-change failed: %s", error.message);
    child_release(&child);
}

void slot_update_state(struct slot *slot)
{
    struct record *record = &slot->record;
    enum slot_state previous = record->state;
    record->state = record->failed_checks ? SLOT_QUARANTINED : SLOT_HEALTHY;
    if (slot->drained)
        record->state = SLOT_DRAINED;
    if (record->state == previous)
        return;
    SCOPED_ARENA(scratch);
    RECORD_SET(record->since, timestamp_now(&scratch));
    slot_save(slot);
    slot_log(slot, record->state == SLOT_HEALTHY ? STYLE_GREEN : STYLE_YELLOW, "%s, and was %s",
             slot_state_names[record->state], slot_state_names[previous]);
    if (slot->agent->on_change)
        run_on_change(slot, previous);
}
