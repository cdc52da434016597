#include "runners/memory/pools.h"

#include "base/file.h"
#include "base/path.h"

static const char sitecustomize[] = {
#include "guards/sitecustomize.py.bytes"
};

bool pools_install(const char *folder, struct error *error)
{
    SCOPED_ARENA(scratch);
    return file_write(path_join(&scratch, folder, "sitecustomize.py"), sitecustomize,
                      sizeof sitecustomize - 1, error);
}

void pools_turn_off(struct arena *arena, struct environment *environment, const char *installed)
{
    environment_prepend(arena, environment, "PYTHONPATH", installed);
    environment_set(arena, environment, "PYTORCH_ALLOC_CONF", NULL);
    environment_set(arena, environment, "PYTORCH_CUDA_ALLOC_CONF", "backend:cudaMallocAsync");
    /* This one is for a project that sets the other itself. */
    environment_set(arena, environment, "PYTORCH_NO_CUDA_MEMORY_CACHING", "1");
    environment_set(arena, environment, "XLA_PYTHON_CLIENT_ALLOCATOR", "cuda_async");
    environment_set(arena, environment, "XLA_PYTHON_CLIENT_PREALLOCATE", "false");
}
