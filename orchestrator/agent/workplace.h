/* The folder and the cgroup in which a slot's checks and jobs run, made anew each time. */
#pragma once

#include "orchestrator/agent/slot.h"

bool workplace_make(struct slot *slot, struct error *error);

/*
 * Ends the processes that are left, and then clears the folder as the slot's user. It also
 * serves for a workplace that a killed process left, and is harmless if there is none.
 */
void workplace_remove(struct slot *slot);
