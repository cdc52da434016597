/*
 * A slot beside a runner that is registered and run by others. GitHub cannot switch a runner off,
 * so jobs ask for a gate label, and the slot keeps that on the runner only while it is in service.
 */
#pragma once

#include "orchestrator/agent/slot.h"

/* The id under which config.sh registered the runner in this folder. */
bool gate_runner_id(const char *runner_dir, int64_t *id, struct error *error);

/* Returns when the slot has been told to stop, leaving the label as it is. */
void gate_keep(struct slot *slot);
