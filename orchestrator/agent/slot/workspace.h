/* The folder and the cgroup in which a slot's checks and jobs run, made anew each time. */
#pragma once

#include "orchestrator/agent/slot/slot.h"

bool workplace_make(struct slot *slot, struct error *error);

/*
 * A short path to the job's temporary folder, or NULL if none can be made. A Unix socket's path has
 * at most 107 bytes, and Ray makes its own 68 below TMPDIR.
 */
const char *workplace_link_temporary(struct arena *arena, struct slot *slot);

/* A runner may wait for weeks, and systemd removes what has lain in /tmp for ten days. */
void workplace_renew_link(const struct slot *slot);

/*
 * Ends the processes that are left, and then clears the folder as the slot's user. It also
 * serves for a workplace that a killed process left, and is harmless if there is none.
 */
void workplace_remove(struct slot *slot);
