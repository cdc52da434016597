/*
 * A slot beside a runner that is registered and run by others. GitHub cannot switch a runner off,
 * so jobs ask for a gate label, and the slot keeps that on the runner only while it is in service.
 */
#pragma once

#include "orchestrator/agent/slot/slot.h"

/* Returns when the slot has been told to stop, leaving the label as it is. */
void gate_keep(struct slot *slot);
