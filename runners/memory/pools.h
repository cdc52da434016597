/* A framework's pool surrounds each array with valid memory, which hides an access past it. */
#pragma once

#include "base/process/environment.h"

/*
 * For PyTorch and JAX. Their stream-ordered allocators keep graphs and statistics working, and name
 * each array's stream, so that nothing has to wait. For CuPy see guards/sitecustomize.py.
 */
static inline void pools_turn_off(struct arena *arena, struct environment *environment)
{
    environment_set(arena, environment, "PYTORCH_ALLOC_CONF", NULL);
    environment_set(arena, environment, "PYTORCH_CUDA_ALLOC_CONF", "backend:cudaMallocAsync");
    /* This one is for a project that sets the other itself. */
    environment_set(arena, environment, "PYTORCH_NO_CUDA_MEMORY_CACHING", "1");
    environment_set(arena, environment, "XLA_PYTHON_CLIENT_ALLOCATOR", "cuda_async");
    environment_set(arena, environment, "XLA_PYTHON_CLIENT_PREALLOCATE", "false");
}
