/* CUDA features that the CPU emulation lacks. A test that uses one is skipped, not failed. */
#pragma once

#include "device/cpu/compile/prune.h"

/* The feature that explains gcc's or clang's English messages about the code, or NULL. */
const char *unsupported_find(struct arena *arena, const struct pruned *code, const char *messages);
