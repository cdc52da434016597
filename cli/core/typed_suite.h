/* The command after "--" as a suite. */
#pragma once

#include "cli/core/command.h"

/*
 * Makes it the cell's only suite. It runs in the current folder, with the settings, variables and
 * compiler flags of the cell's first suite of its kind.
 */
bool typed_suite_put(struct invocation *invocation, struct cell *cell, struct error *error);
