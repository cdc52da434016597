/* The state of a slot's process, whether it starts runners (cycle.h) or gates one (gate.h). */
#pragma once

#include "orchestrator/agent/helper/helper.h"
#include "orchestrator/agent/slot/registry.h"
#include "orchestrator/agent/state/layout.h"
#include "orchestrator/agent/state/record.h"

struct slot {
    /* Set before slot_open. */
    const struct agent *agent;
    const struct layout *layout;
    const struct slot_plan *plan;

    struct arena arena; /* for what lasts as long as the process */
    struct loop loop;
    struct watch lifeline, wake;
    bool claimed; /* holds the slot's lock; false if it was stopped while waiting */
    struct record record;
    struct job_context context;
    struct registry registry;

    bool agent_stopped; /* the agent has stopped, or died */
    bool drained;
    bool passed;          /* the last check passed, and came after the last `clear` */
    bool woken;           /* by the operator or a hook */
    bool check_requested; /* by a hook, from within a job that is not using the device */
    double next_check;
    int failures; /* in a row, of GitHub or the runner */
    double next_try;
};

#define slot_log(slot, ...) agent_log((slot)->agent, (slot)->plan->number, __VA_ARGS__)

/* Waits until any earlier process of this slot has finished. */
bool slot_open(struct slot *slot, int lifeline, struct error *error);
void slot_close(struct slot *slot);

/* A stopping slot takes no more jobs. An aborting one also ends its current job. */
bool slot_is_stopping(const struct slot *slot);
bool slot_is_aborting(const struct slot *slot);

/* Neither drained nor in quarantine. */
bool slot_is_in_service(const struct slot *slot);

/* Waits until that time by clock_now, which may be INFINITY, or until anything happens. */
void slot_wait(struct slot *slot, double until);

/* Saves the record. A failure is logged, as a full disk must not end the agent. */
bool slot_save(struct slot *slot);
void slot_set_activity(struct slot *slot, enum activity activity, const char *note);

/* Logs a failure of GitHub or the runner, and delays `next_try` by more each time. */
void slot_back_off(struct slot *slot, const struct error *error);

/* The delay after the `count`th failure in a row: it doubles, up to 64 times the first. */
double slot_retry_delay(double first, int count);
