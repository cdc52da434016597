/*
 * A control group (version 2) for each slot, beneath the agent's own. It finds a job's processes
 * even when every ancestor of theirs has been killed. Where the system has none, or will not let
 * this user make one, slots do without.
 */
#pragma once

#include "base/arena.h"

/* The folder of this process's own group, or NULL if groups cannot be made in it. */
const char *cgroup_own(struct arena *arena);

/* Creates the group if needed and moves this process into it. Failures are ignored. */
void cgroup_join(const char *folder);

/* Kills whatever is in the group and removes it, unless something in it cannot be killed. */
void cgroup_remove(const char *folder);
