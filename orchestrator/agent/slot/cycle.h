/* A slot that offers GitHub one single-job runner after another, each after a clean check. */
#pragma once

#include "orchestrator/agent/slot/slot.h"

/* Returns when the slot is stopped, after cleaning up and trying to deregister its runner. */
void cycle_run(struct slot *slot);
