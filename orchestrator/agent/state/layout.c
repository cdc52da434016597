#include "orchestrator/agent/state/layout.h"

#include "base/data/document.h"
#include "base/data/json.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/agent/state/labels.h"
#include "orchestrator/agent/state/lock.h"
#include "orchestrator/agent/state/record.h"
#include "orchestrator/agent/state/variables.h"

enum { LAYOUT_FORMAT = 1 };

static bool read_slots(struct arena *arena, const struct value *slots, struct layout *layout)
{
    array_each (slot, &slots->items) {
        struct slot_plan plan = {
            .number = (int)layout->slots.count,
            .devices = value_get_strings(arena, *slot, "devices"),
            .model = value_get_text(*slot, "model", ""),
            .labels = value_get_strings(arena, *slot, "labels"),
            .variables = value_get(*slot, "variables"),
        };
        if (!plan.devices.count || !plan.variables || plan.variables->type != VALUE_MAP)
            return false;
        array_push(arena, &layout->slots, plan);
    }
    return true;
}

bool layout_load(struct arena *arena, const char *state_dir, struct layout *layout,
                 struct error *error)
{
    const char *path = path_join(arena, state_dir, "layout.json");
    *layout = (struct layout){0};
    if (!file_exists(path))
        return true;
    const struct value *root = document_load(arena, path, error);
    if (!root)
        return false;
    layout->id = value_get_text(root, "id", NULL);
    layout->host = value_get_text(root, "host", NULL);
    layout->options = value_get_text(root, "terms", NULL);
    int kind = text_index(value_get_text(root, "device", ""), device_kind_names);
    const struct value *slots = value_get(root, "slots");
    if (value_get_number(root, "format", 0) != LAYOUT_FORMAT || !layout->id || !layout->host ||
        !layout->options || kind < 0 || !slots || !read_slots(arena, slots, layout))
        return error_at(error, root->at, "not a layout that this gridci wrote; remove it");
    layout->kind = (enum device_kind)kind;
    return true;
}

bool layout_save(const struct layout *layout, const char *state_dir, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = &scratch;
    struct value *slots = value_list(arena);
    array_each (plan, &layout->slots) {
        struct value *slot = value_map(arena);
        value_put(arena, slot, "devices", value_from_strings(arena, &plan->devices));
        value_put_text(arena, slot, "model", plan->model);
        value_put(arena, slot, "labels", value_from_strings(arena, &plan->labels));
        value_put(arena, slot, "variables", plan->variables);
        value_append(arena, slots, slot);
    }
    struct value *root = value_map(arena);
    value_put_number(arena, root, "format", LAYOUT_FORMAT);
    value_put_text(arena, root, "id", layout->id);
    value_put_text(arena, root, "host", layout->host);
    value_put_text(arena, root, "terms", layout->options);
    value_put_text(arena, root, "device", device_kind_names[layout->kind]);
    value_put(arena, root, "slots", slots);

    SCOPED_BUFFER(text);
    json_add(&text, root, JSON_INDENTED);
    buffer_add_byte(&text, '\n');
    return file_write(path_join(arena, state_dir, "layout.json"), text.bytes, text.length, error);
}

static const char *describe_options(struct arena *arena, const struct layout *layout,
                                    const struct agent *agent)
{
    SCOPED_BUFFER(options);
    buffer_format(&options, agent->org ? "--org %s" : "--repo %s",
                  agent->org ?: agent->site.repository);
    if (agent->gate_label)
        buffer_format(&options, " --gate-label %s", agent->gate_label);
    else
        buffer_format(&options, " --devices-per-runner %d", agent->slot_size);
    array_each (entry, &layout->environment.entries)
        if (variables_hides_devices(*entry))
            buffer_join(&options, " ", *entry);
    return buffer_keep(&options, arena);
}

/* Why the slot cannot be discarded, and what to do about it; or NULL. */
static const char *reason_to_keep(struct arena *arena, const char *state_dir, int slot)
{
    struct record record = record_load(state_dir, slot);
    if (lock_holder(record_path(arena, state_dir, slot, "slot.lock")))
        return "is still finishing a job; wait for it";
    if (record.registered || file_exists(record_path(arena, state_dir, slot, "job")))
        return "was not stopped cleanly; start and stop the agent once as it was before";
    if (file_exists(record_path(arena, state_dir, slot, "drain")) ||
        (record.failed_checks && !file_exists(record_path(arena, state_dir, slot, "clear"))))
        return "is out of service; run 'gridci agent clear' first";
    return NULL;
}

static void choose_names(struct arena *arena, struct layout *layout)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    host[strcspn(host, ".")] = '\0';
    layout->host = arena_format(arena, "%.40s", *host ? labels_normalize(arena, host) : "gridci");
    layout->id = arena_format(arena, "%06x", (unsigned)(os_random() & 0xffffff));
}

bool layout_match_options(struct arena *arena, struct layout *layout, const struct agent *agent,
                          struct error *error)
{
    if (!layout->id)
        choose_names(arena, layout);
    /* `auto` keeps the saved kind, so that a machine that lost its GPUs reports it. */
    const char *options = describe_options(arena, layout, agent);
    if (layout->options && text_equal(options, layout->options) &&
        (agent->kind == DEVICE_AUTO || agent->kind == layout->kind))
        return true;

    array_each (plan, &layout->slots) {
        const char *reason = reason_to_keep(arena, agent->state_dir, plan->number);
        if (reason)
            return error_set(error, STATUS_USAGE,
                             "the slots in %s were made for '--device %s %s', and slot %d %s",
                             agent->state_dir, device_kind_names[layout->kind], layout->options,
                             plan->number, reason);
    }
    array_each (plan, &layout->slots)
        unlink(record_path(arena, agent->state_dir, plan->number, "record.json"));
    layout->slots = (struct slot_plans){0};
    layout->options = options;
    layout->kind = agent->kind;
    return true;
}

static const char *identity(struct arena *arena, const struct device *device)
{
    return device->uuid ? device->uuid : arena_format(arena, "%d", device->index);
}

static bool belongs(struct arena *arena, const struct device *device, const struct slot_plan *plan)
{
    return text_index(identity(arena, device), plan->devices.items) >= 0;
}

static const struct value *hiding_variables(struct arena *arena, const struct layout *layout,
                                            const struct devices *devices)
{
    const struct backend *backend = backend_find(layout->kind);
    struct environment restricted = environment_copy(arena, &layout->environment);
    if (backend && backend->restrict_to)
        backend->restrict_to(arena, &restricted, devices);
    struct environment changes = {0};
    array_each (entry, &restricted.entries)
        if (text_index(*entry, layout->environment.entries.items) < 0)
            array_push(arena, &changes.entries, *entry);
    return environment_to_value(arena, &changes);
}

/*
 * Fills `devices` up to `size` from the unassigned ones, and updates the plan. False if there are
 * too few.
 */
static bool fill_slot(struct arena *arena, const struct layout *layout, struct slot_plan *plan,
                      struct devices devices, size_t size, struct devices *unassigned)
{
    if (devices.count + unassigned->count < size)
        return false;
    for (; devices.count < size; unassigned->items++, unassigned->count--)
        array_push(arena, &devices, unassigned->items[0]);
    plan->devices = (struct strings){0};
    array_each (device, &devices) {
        array_push(arena, &plan->devices, identity(arena, device));
        if (device == devices.items)
            plan->model = device->name;
    }
    plan->labels = labels_of_hardware(arena, layout->kind, &devices);
    plan->variables = hiding_variables(arena, layout, &devices);
    return true;
}

static size_t slot_size(const struct layout *layout, const struct agent *agent, size_t found)
{
    const struct backend *backend = backend_find(layout->kind);
    bool divisible = backend && backend->restrict_to && !agent->gate_label;
    if (layout->slots.count)
        return layout->slots.items[0].devices.count;
    return divisible || found < (size_t)agent->slot_size ? (size_t)agent->slot_size : found;
}

/* A new card does not inherit the faults of the one that it replaces. */
static void forget_jobs(const struct agent *agent, const struct slot_plan *plan)
{
    SCOPED_ARENA(scratch);
    struct error ignored; /* the operator can still clear it */
    if (record_load(agent->state_dir, plan->number).faulty_jobs)
        file_write(record_path(&scratch, agent->state_dir, plan->number, "clear"), "", 0, &ignored);
}

void layout_divide(struct arena *arena, struct layout *layout, const struct agent *agent,
                   const struct devices *found)
{
    struct devices unassigned = {0};
    array_each (device, found) {
        bool placed = false;
        array_each (plan, &layout->slots)
            placed = placed || belongs(arena, device, plan);
        if (!placed)
            array_push(arena, &unassigned, *device);
    }

    size_t size = slot_size(layout, agent, found->count);
    array_each (plan, &layout->slots) {
        struct devices present = {0};
        array_each (device, found)
            if (belongs(arena, device, plan))
                array_push(arena, &present, *device);
        if (fill_slot(arena, layout, plan, present, size, &unassigned) && present.count < size)
            forget_jobs(agent, plan);
    }
    while (!agent->gate_label || !layout->slots.count) {
        struct slot_plan plan = {.number = (int)layout->slots.count};
        if (!fill_slot(arena, layout, &plan, (struct devices){0}, size, &unassigned))
            break;
        array_push(arena, &layout->slots, plan);
    }
    if (unassigned.count && layout->slots.count)
        agent_log(agent, -1, STYLE_YELLOW, "warning: no slot has room for %zu more device%s",
                  unassigned.count, text_plural(unassigned.count));
}

const char *layout_runner_name(struct arena *arena, const struct layout *layout, int slot)
{
    return arena_format(arena, "%s-%s-%d", layout->host, layout->id, slot);
}
