/*
 * Shared libraries that nvcc has linked, as compile/nvcc_prelude.cuh describes them. Each has its
 * own copy of CUDA's runtime, which works in the context that is current.
 */
#include <dlfcn.h>

#include "base/library.h"
#include "device/cuda/executor.h"

typedef int entry_function(void **arguments, void *result);

/* The runtime's codes for an old or misconfigured driver, and for broken hardware. */
static const int machine_codes[] = {3,   34,  35,  36,  46,  100, 214, 220,
                                    221, 222, 223, 802, 803, 804, 999};

/* The codes of a kernel's faults and of a lack of memory are the same as the driver's. */
static bool check(void *library, int result, const char *doing, struct error *error)
{
    if (cuda_check(result, doing, error))
        return true;
    const char *(*describe)(int) = dlsym(library, "gridci_error_text");
    device_error(error, (enum device_cause)error->cause, "%s: %s (%d)", doing, describe(result),
                 result);
    for (size_t i = 0; i < COUNT_OF(machine_codes); i++)
        if (machine_codes[i] == result)
            error->status = STATUS_MACHINE;
    return false;
}

bool cuda_load_library(const char *path, struct kernel *kernels, size_t count, struct error *error)
{
    SCOPED_ARENA(arena);
    void *library = library_open((const char *const[]){path, NULL}, error);
    if (!library)
        return false;
    int (*start)(void) = dlsym(library, "gridci_start");
    if (!check(library, start(), "starting CUDA's runtime", error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct gridci_signature *signature =
            dlsym(library, arena_format(&arena, "gridci_signature_%zu", i));
        entry_function *entry = dlsym(library, arena_format(&arena, "gridci_entry_%zu", i));
        struct kernel *kernel = &kernels[i];
        *kernel = (struct kernel){entry, library, *signature};
        void *result = signature->kind == GRIDCI_VARIABLE ? (void *)&kernel->address
                                                          : (void *)&kernel->function;
        if (signature->kind != GRIDCI_LAUNCHER &&
            !check(library, entry(NULL, result), "loading the kernel", error))
            return false;
    }
    return true;
}

bool cuda_call_launcher(const struct launch *launch, struct error *error)
{
    int result = ((entry_function *)launch->kernel->function)(launch->arguments, launch->result);
    cuda.set_context(cuda_devices.current->context); /* it may have chosen another device */
    return check(launch->kernel->module, result, "the launcher failed", error);
}
