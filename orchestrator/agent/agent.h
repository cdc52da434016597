/*
 * Keeps healthy self-hosted runners on this machine, as a tree of processes:
 *
 *   the agent        finds the devices, starts a process for each slot, and restarts any that dies
 *     a slot         checks its devices, talks to GitHub, and ends what its jobs leave (slot.h)
 *       a helper     does one thing as the job's user, such as becoming the runner (helper.h)
 *
 * Because each slot is a process, its code is sequential, a hung driver or a slow reply delays no
 * other slot, and every descendant of the slot belongs to its job. A slot outlives a killed
 * agent for as long as its job runs, and the next agent's slot waits for it.
 */
#pragma once

#include "orchestrator/agent/state/config.h"

/* Returns after a stop signal, once the running jobs have ended. A second signal ends them. */
bool agent_run(struct arena *arena, const struct agent *agent, struct error *error);
