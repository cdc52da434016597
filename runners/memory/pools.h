/* A framework's pool surrounds each array with valid memory, which hides an access past it. */
#pragma once

#include "base/process/environment.h"

/* Writes the module that turns CuPy's pool off, for which there is no variable. */
bool pools_install(const char *folder, struct error *error);

/*
 * For PyTorch, JAX and CuPy. Their stream-ordered allocators keep graphs and statistics working,
 * and name each array's stream, so that nothing has to wait.
 */
void pools_turn_off(struct arena *arena, struct environment *environment, const char *installed);
