/* The folder and the cgroup in which a slot's checks and jobs run, made anew each time. */
#pragma once

#include "orchestrator/agent/slot/slot.h"

bool workspace_make(struct slot *slot, struct error *error);

/*
 * A short path to the job's temporary folder, or NULL if none can be made. A Unix socket's path has
 * at most 107 bytes, and Ray makes its own 68 below TMPDIR.
 */
const char *workspace_link_temporary(struct arena *arena, struct slot *slot);

/* A runner may wait for weeks, and systemd removes files in /tmp after ten days. */
void workspace_renew_link(const struct slot *slot);

/*
 * Ends leftover processes, then clears the folder as the slot's user. It also cleans up after a
 * slot that was killed, and does nothing if there is no workspace.
 */
void workspace_remove(struct slot *slot);
