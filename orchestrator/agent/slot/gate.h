/*
 * A slot for a runner that others register and start. GitHub cannot disable a runner, so jobs ask
 * for a gate label, and the slot keeps that label on the runner only while it is in service.
 */
#pragma once

#include "orchestrator/agent/slot/slot.h"

/* Returns when the slot has been told to stop, leaving the label as it is. */
void gate_run(struct slot *slot);
