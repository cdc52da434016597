/* Runs a launch on the CPU: one block after another, its threads taking turns as fibers. */
#pragma once

#include "device/executor.h"

/* The kernel's `module` is its `struct gridci_machine`, and its `function` takes the arguments. */
bool grid_launch(const struct kernel *kernel, const struct launch *launch, struct error *error);
