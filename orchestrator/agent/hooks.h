/*
 * Job hooks, for a runner that is already registered. The runner gives a hook no deadline, so each
 * brings its own; it runs as the job's user, so it has no token, and leaves labels to the agent.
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
 * What a script runs. A sick device is an error at a job's start, and only a warning at its end,
 * where it would turn a job that passed red. Either way an agent beside the runner is told.
 */
bool hooks_run(struct arena *arena, const struct agent *agent, enum hook hook, struct error *error);
