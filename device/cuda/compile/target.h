/* What a CUDA compiler is asked to make for a device. */
#pragma once

#include "base/array.h"
#include "base/error.h"

struct target {
    const char *number; /* as it follows "sm_" or "compute_", such as "90a" */
    bool only_ptx;      /* the compiler is older than the device, so the driver does the rest */
};

/* What a compiler supports. */
struct compiler_info {
    const char *name; /* with its version */
    int major;
    struct ARRAY_OF(int) architectures; /* such as 90 */
};

/* A device that is older than all that the compiler knows is the machine's fault. */
bool target_choose(struct arena *arena, const struct compiler_info *compiler,
                   const char *architecture, struct target *target, struct error *error);
