#include "orchestrator/agent/gate.h"

#include <math.h>

#include "base/clock.h"
#include "base/document.h"
#include "base/file.h"
#include "base/path.h"
#include "orchestrator/agent/labels.h"
#include "orchestrator/agent/workplace.h"
#include "orchestrator/github/listing.h"

bool gate_runner_id(const char *runner_dir, int64_t *id, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, runner_dir, ".runner");
    if (!file_exists(path))
        return error_set(error, STATUS_USAGE,
                         "--gate-label is for a runner that config.sh has registered, and there "
                         "is no %s",
                         path);
    const struct value *settings = document_load(&scratch, path, error);
    *id = github_number(settings, "agentId");
    return settings && (*id || error_at(error, settings->at, "there is no agentId"));
}

/*
 * A check beside a job would disturb it and be misled by it, so a busy runner is checked only when
 * its hook asks. `runner` is brought up to date if that had to be asked again.
 */
static bool check(struct slot *slot, struct arena *arena, bool demanded,
                  struct registration *runner, struct error *error)
{
    const char *failure = NULL;
    bool made = workplace_make(slot, error);
    bool finished = made && slot_check(slot, arena, NULL, &failure);
    workplace_remove(slot);
    if (!finished)
        return made;
    if (failure && !demanded && !registry_get(&slot->registry, arena, runner->id, runner, error))
        return false;
    if (!failure || demanded || !runner->busy)
        slot_judge(slot, failure);
    return true;
}

static bool review(struct slot *slot, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *label = slot->agent->gate_label;
    struct registration runner;
    if (!registry_get(&slot->registry, &scratch, slot->layout->gated_runner, &runner, error))
        return false;

    bool demanded = slot->check_demanded;
    bool due = clock_now() >= slot->next_check;
    slot->check_demanded = slot->woken = false;
    if (due)
        slot->next_check = clock_now() + slot_short_pause(slot); /* unless a verdict moves it */
    if (!slot->drained && (demanded || (due && !runner.busy)) &&
        !check(slot, &scratch, demanded, &runner, error))
        return false;
    if (slot_is_stopping(slot))
        return true;

    bool labelled = labels_contain(&runner.labels, label);
    bool open = slot_is_in_service(slot) && (labelled || slot->passed);
    if (open != labelled) {
        if (!registry_set_label(&slot->registry, runner.id, label, open, error))
            return false;
        agent_log(slot->agent, slot->plan->number, STYLE_PLAIN, "%s the label %s %s %s",
                  open ? "put" : "took", label, open ? "on" : "off", runner.name);
    }
    slot_set_activity(slot, open ? ACTIVITY_LABEL_ON : ACTIVITY_LABEL_OFF, "");
    return true;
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
