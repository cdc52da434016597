#include "device/cuda/compile/target.h"

#include <stdlib.h>

/* From Hopper and CUDA 12 on, the "a" target has the instructions that only this very chip has. */
enum { FIRST_SPECIFIC_ARCHITECTURE = 90, FIRST_SPECIFIC_MAJOR = 12 };

bool target_choose(struct arena *arena, const struct compiler_info *compiler,
                   const char *architecture, struct target *target, struct error *error)
{
    long wanted = strtol(architecture + strcspn(architecture, "0123456789"), NULL, 10);
    int best = 0;
    array_each (known, &compiler->architectures)
        if (*known <= wanted && *known > best)
            best = *known;
    if (!best)
        return error_set(error, STATUS_MACHINE,
                         "%s cannot compile for %s; set CUDA_HOME to an older toolkit",
                         compiler->name, architecture);
    bool specific = best == wanted && best >= FIRST_SPECIFIC_ARCHITECTURE &&
                    compiler->major >= FIRST_SPECIFIC_MAJOR;
    *target =
        (struct target){arena_format(arena, "%d%s", best, specific ? "a" : ""), best != wanted};
    return true;
}
