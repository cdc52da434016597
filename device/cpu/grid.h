/* Runs a launch on the CPU: one block after another, its threads taking turns as fibers. */
#pragma once

#include "device/executor.h"

/*
 * The kernel's `module` is its `struct gridci_machine`, and its `function` takes the arguments.
 * `yield_stream`, unless it is NULL, is called when a thread may be waiting for another launch,
 * which may then run on another stream. If it returns false the launch fails, and leaves `error`
 * alone.
 */
bool grid_launch(const struct launch *launch, bool (*yield_stream)(void), struct error *error);
