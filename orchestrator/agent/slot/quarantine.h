/* Checking a slot's devices, and moving the slot into quarantine and out of it. */
#pragma once

#include "orchestrator/agent/slot/slot.h"

enum { CLEAN_CHECKS_TO_RETURN = 3 };

/*
 * Checks the devices. Returns false if the slot is stopped or `*interrupted` (may be NULL) becomes
 * true first. Otherwise `*failure` describes the failed check, or is NULL.
 */
bool slot_check(struct slot *slot, struct arena *arena, const bool *interrupted,
                const char **failure);

/* The first delay between checks in quarantine. It is short, so that a glitch costs little. */
double slot_short_pause(const struct slot *slot);

/* Counts a check towards entering or leaving quarantine, and sets `next_check`. */
void slot_record_check(struct slot *slot, const char *failure);

/* Logs any change of state, and runs the operator's command for it. */
void slot_update_state(struct slot *slot);
