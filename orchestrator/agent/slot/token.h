/* The agent's credential, from its file or its command. */
#pragma once

#include "base/process/loop.h"
#include "orchestrator/agent/state/config.h"

/* A file that cannot be read is the operator's mistake; a command that fails may work later. */
const char *token_fetch(struct arena *arena, const struct agent *agent, struct loop *loop,
                        struct error *error);
