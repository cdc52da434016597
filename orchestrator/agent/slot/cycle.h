/* A slot that offers GitHub one single-job runner after another, each after a clean check. */
#pragma once

#include "orchestrator/agent/slot/slot.h"

/* Returns once it is told to stop, with nothing left here or, if it can help it, at GitHub. */
void cycle_run(struct slot *slot);
