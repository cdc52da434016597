/*
 * Job hooks, for a runner that is already registered. The runner gives a hook no timeout, so each
 * has its own. A hook runs as the job's user and has no token, so only the agent changes labels.
 */
#pragma once

#include "orchestrator/agent/state/config.h"

enum { HOOK_DEFAULT_TIMEOUT = 15 };

enum hook { HOOK_STARTED, HOOK_COMPLETED };
extern const char *const hook_names[];

/*
 * Writes the two scripts into the runner's folder and names them in its .env. Hooks that were there
 * before are run after gridci's. Under root, this process first becomes the folder's owner.
 */
bool hooks_install(struct arena *arena, const struct agent *agent, struct error *error);

/*
 * The command that the scripts run. An unhealthy device is an error at a job's start, but only a
 * warning at its end, so that a job that passed stays green. Both notify the runner's agent, if it
 * has one.
 */
bool hooks_run(struct arena *arena, const struct agent *agent, enum hook hook, struct error *error);
