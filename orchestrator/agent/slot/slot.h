/*
 * What every slot's process does, whether it starts runners (cycle.h) or guards one (gate.h): it
 * checks its devices, keeps their quarantine, heeds the operator, and says when its state changes.
 */
#pragma once

#include "orchestrator/agent/helper/helper.h"
#include "orchestrator/agent/slot/registry.h"
#include "orchestrator/agent/state/layout.h"
#include "orchestrator/agent/state/record.h"

enum { CLEAN_CHECKS_TO_RETURN = 3 };

struct slot {
    /* Set before slot_open. */
    const struct agent *agent;
    const struct layout *layout;
    const struct slot_plan *plan;

    struct arena arena; /* for what lasts as long as the process */
    struct loop loop;
    struct watch lifeline, wake;
    bool claimed; /* it holds the slot's lock; false if it was stopped while waiting for that */
    struct record record;
    struct post post;
    struct registry registry;

    bool dismissed; /* the agent has stopped, or died */
    bool drained;
    bool passed;         /* its last check, which came after the operator last cleared it */
    bool woken;          /* by an order or a hook */
    bool check_demanded; /* by a hook, from within a job that is not using the device */
    double next_check;
    int setbacks; /* in a row */
    double next_try;
};

/* Waits until any earlier process of this slot has finished. */
bool slot_open(struct slot *slot, int lifeline, struct error *error);
void slot_close(struct slot *slot);

/* It should take no more jobs; it should not even wait for the one that it has. */
bool slot_is_stopping(const struct slot *slot);
bool slot_is_hurried(const struct slot *slot);

/* Neither drained nor in quarantine. */
bool slot_is_in_service(const struct slot *slot);

/* Waits until that time by clock_now, which may be INFINITY, or until anything happens. */
void slot_wait(struct slot *slot, double until);

/* Saves the record. A failure is logged, as a full disk must not end the agent. */
bool slot_save(struct slot *slot);
void slot_set_activity(struct slot *slot, enum activity activity, const char *note);

/* Logs a failure that is not the devices', and sets `next_try` further off each time. */
void slot_back_off(struct slot *slot, const struct error *error);

/*
 * Checks the devices. Returns false, with no verdict, if the slot is told to stop or `*interrupted`
 * (may be NULL) comes to be true. Otherwise `*failure` is what is wrong, or NULL.
 */
bool slot_check(struct slot *slot, struct arena *arena, const bool *interrupted,
                const char **failure);

/* The first of the pauses in quarantine, short so that a hiccup costs little time. */
double slot_short_pause(const struct slot *slot);

/* Counts a verdict towards going into quarantine or out of it, and sets `next_check`. */
void slot_judge(struct slot *slot, const char *failure);

/* Logs any change of state, and runs the operator's command for it. */
void slot_announce(struct slot *slot);
