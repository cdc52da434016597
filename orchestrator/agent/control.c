#include "orchestrator/agent/control.h"

#include <errno.h>
#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/terminal/table.h"
#include "base/text.h"
#include "orchestrator/agent/slot/quarantine.h"
#include "orchestrator/agent/state/lock.h"

static bool load(struct arena *arena, const char *state_dir, struct layout *layout,
                 struct error *error)
{
    if (!layout_load(arena, state_dir, layout, error))
        return false;
    if (!layout->slots.count)
        return error_set(error, STATUS_USAGE, "no agent has run with %s; see --state-dir",
                         state_dir);
    return access(state_dir, W_OK) == 0 ||
           error_set(error, STATUS_USAGE, "run this as the agent's user, who owns %s", state_dir);
}

/* A slot that was killed could not update its record, so the locks say whether it still runs. */
static struct record current_record(struct arena *arena, const char *state_dir, int slot)
{
    struct record record = record_load(state_dir, slot);
    if (!lock_holder(record_path(arena, state_dir, slot, "slot.lock")) &&
        !lock_holder(record_path(arena, state_dir, slot, RECORD_HELPER_LOCK))) {
        record.activity = ACTIVITY_STOPPED;
        *record.note = '\0';
    }
    if (record.failed_checks && record.state == SLOT_HEALTHY)
        record.state = SLOT_QUARANTINED;
    return record;
}

static const char *describe_notes(struct arena *arena, const struct record *record, bool draining)
{
    SCOPED_BUFFER(text);
    if (draining)
        buffer_join(&text, "; ", "to be drained");
    if (*record->note)
        buffer_join(&text, "; ", record->note);
    if (*record->reason)
        buffer_join(&text, "; ", record->reason);
    double hold = record->held_until - (double)time(NULL);
    if (hold > 0)
        buffer_format(&text, "; next check in %s", duration_text(arena, hold));
    if (record->clean_checks)
        buffer_format(&text, "; %d of %d clean checks since", record->clean_checks,
                      CLEAN_CHECKS_TO_RETURN);
    return buffer_keep(&text, arena);
}

static const struct value *add_slot(struct table *table, const char *state_dir,
                                    const struct layout *layout, const struct slot_plan *plan)
{
    static const enum style styles[] = {[SLOT_HEALTHY] = STYLE_GREEN,
                                        [SLOT_QUARANTINED] = STYLE_RED,
                                        [SLOT_DRAINED] = STYLE_YELLOW};
    struct arena *arena = table->arena;
    struct record record = current_record(arena, state_dir, plan->number);
    bool draining = record.state != SLOT_DRAINED &&
                    file_exists(record_path(arena, state_dir, plan->number, "drain"));
    table_start_row(table);
    table_add(table, STYLE_PLAIN, arena_format(arena, "%d", plan->number));
    table_add(table, STYLE_PLAIN,
              arena_format(arena, "%zu x %s", plan->devices.count, plan->model));
    table_add(table, styles[record.state], slot_state_names[record.state]);
    table_add(table, STYLE_PLAIN, arena_string(arena, record.since));
    table_add(table, STYLE_PLAIN, arena_format(arena, "%d", record.jobs));
    table_add(table, STYLE_PLAIN, activity_names[record.activity]);
    table_add(table, STYLE_PLAIN, describe_notes(arena, &record, draining));

    struct value *slot = record_to_value(arena, &record);
    value_put_number(arena, slot, "slot", plan->number);
    value_put(arena, slot, "draining", value_boolean(draining));
    value_put_text(arena, slot, "runner", layout_runner_name(arena, layout, plan->number));
    value_put_text(arena, slot, "model", plan->model);
    value_put(arena, slot, "devices", value_from_strings(arena, &plan->devices));
    value_put(arena, slot, "labels", value_from_strings(arena, &plan->labels));
    return slot;
}

const struct value *control_status(struct arena *arena, const char *state_dir,
                                   struct terminal *terminal, struct error *error)
{
    static const char *const headings[] = {"slot", "devices", "state", "since", "jobs", "now"};
    struct layout layout;
    if (!load(arena, state_dir, &layout, error))
        return NULL;
    struct table table = {.arena = arena};
    table_start_row(&table);
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add(&table, STYLE_DIM, headings[i]);
    struct value *slots = value_list(arena);
    array_each (plan, &layout.slots)
        value_append(arena, slots, add_slot(&table, state_dir, &layout, plan));

    bool running = lock_holder(path_join(arena, state_dir, "agent.lock")) != 0;
    terminal_print(terminal, STYLE_PLAIN, "The agent is %s (%s)\n",
                   running ? "running" : "not running", layout.options);
    table_print(&table, terminal, "  ");
    struct value *status = value_map(arena);
    value_put_number(arena, status, "format", 1);
    value_put(arena, status, "running", value_boolean(running));
    value_put_text(arena, status, "device", device_kind_names[layout.kind]);
    value_put(arena, status, "slots", slots);
    return status;
}

static bool has_name(struct arena *arena, const struct slot_plan *plan, const char *name)
{
    /* A bare number is always a slot's, though devices without UUIDs have numbers too. */
    if (strspn(name, "0123456789") == strlen(name))
        return text_equal(name, arena_format(arena, "%d", plan->number));
    return text_index(name, plan->devices.items) >= 0;
}

static bool check_names(struct arena *arena, const struct layout *layout,
                        const struct strings *names, struct error *error)
{
    array_each (name, names) {
        bool known = false;
        array_each (plan, &layout->slots)
            known = known || has_name(arena, plan, *name);
        if (!known)
            return error_set(error, STATUS_USAGE,
                             "unknown slot '%s' (choices: 0 to %zu, or a device's UUID)", *name,
                             layout->slots.count - 1);
    }
    return true;
}

static bool write_request(struct arena *arena, const char *state_dir, int slot,
                          enum control request, struct error *error)
{
    const char *drain = record_path(arena, state_dir, slot, "drain");
    const char *file =
        request == CONTROL_DRAIN ? drain : record_path(arena, state_dir, slot, "clear");
    if (!file_make_folders(path_folder(arena, file), error) || !file_write(file, "", 0, error))
        return false;
    return request == CONTROL_DRAIN || unlink(drain) == 0 || errno == ENOENT ||
           error_system(error, "cannot remove %s", drain);
}

bool control_request(struct arena *arena, const char *state_dir, enum control request,
                     const struct strings *names, struct terminal *terminal, struct error *error)
{
    static const char *const effects[] = {[CONTROL_DRAIN] = "takes no more jobs",
                                          [CONTROL_CLEAR] =
                                              "takes jobs again if it passes a check"};
    struct layout layout;
    if (!load(arena, state_dir, &layout, error) || !check_names(arena, &layout, names, error))
        return false;
    array_each (plan, &layout.slots) {
        bool chosen = !names->count;
        array_each (name, names)
            chosen = chosen || has_name(arena, plan, *name);
        if (!chosen)
            continue;
        if (!write_request(arena, state_dir, plan->number, request, error))
            return false;
        bool is_running = record_wake(state_dir, plan->number, WAKE_FOR_REQUEST);
        terminal_print(terminal, STYLE_PLAIN, "slot %d %s%s\n", plan->number, effects[request],
                       is_running ? "" : ", when the agent starts");
    }
    return true;
}
