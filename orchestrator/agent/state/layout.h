/*
 * How the machine is divided into slots. It is saved, so that a slot and its quarantine stay with
 * their devices, and a card that has fallen off the bus is reported as missing.
 */
#pragma once

#include "base/process/environment.h"
#include "device/backend.h"
#include "orchestrator/agent/state/account.h"
#include "orchestrator/agent/state/config.h"

struct slot_plan {
    int number;
    struct strings devices; /* UUIDs, or indexes for those that have none */
    const char *model;
    struct strings labels;         /* of the hardware */
    const struct value *variables; /* that hide the other devices */

    struct account account; /* not saved */
};

struct layout {
    const char *id;      /* random: cloned machines share a host name */
    const char *host;    /* as it was at first, since runners are named after it */
    const char *options; /* that it was made for; others make it anew */
    enum device_kind kind;
    struct slot_plans ARRAY_OF(struct slot_plan) slots;

    /* These are not saved. */
    struct environment environment; /* that every job starts from */
    const char *cgroup;             /* the agent's own, or NULL */
    int64_t gated_runner;           /* with a gate label, the id of the runner that has it */
};

/* With no file, the layout has no slots. */
bool layout_load(struct arena *arena, const char *state_dir, struct layout *layout,
                 struct error *error);
bool layout_save(const struct layout *layout, const char *state_dir, struct error *error);

/*
 * Empties a layout that was made for other options than the agent's. Fails while one of its slots
 * has a job, a registration, a quarantine or a drain.
 */
bool layout_match_options(struct arena *arena, struct layout *layout, const struct agent *agent,
                          struct error *error);

/* Keeps each slot's devices. New devices replace missing ones, and the rest form new slots. */
void layout_divide(struct arena *arena, struct layout *layout, const struct agent *agent,
                   const struct devices *found);

/* The same for every runner that a slot ever has, so that a run's history can tell slots apart. */
const char *layout_runner_name(struct arena *arena, const struct layout *layout, int slot);
