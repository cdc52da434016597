/*
 * The checks before any slot starts, so that a mistake ends the agent instead of filling its log.
 */
#pragma once

#include "base/process/loop.h"
#include "orchestrator/agent/state/layout.h"

/* Locks the state folder, finds the devices, and checks the users, the runner and the token. */
bool preflight(struct arena *arena, const struct agent *agent, struct loop *loop,
               struct layout *layout, struct error *error);
