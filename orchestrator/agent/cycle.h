/* A slot that offers GitHub one single-job runner after another, each after a clean check. */
#pragma once

#include "orchestrator/agent/slot.h"

/* Returns when the slot has been told to stop, and has nothing left here or, if it can, at GitHub.
 */
void cycle_run(struct slot *slot);
