/* The health check's kernels, run on the host as plain C. */
#include "device/rig/rig.h"

#include <stdlib.h>

#include "device/rig/kernels.h"

static void *pointer(device_address address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static bool open_rig(enum device_kind kind, struct rig_facts *facts, struct error *error)
{
    (void)kind;
    (void)error;
    *facts = (struct rig_facts){.blocks = 1, .shares_host_memory = true};
    return true;
}

static bool allocate(device_address *address, size_t size, struct error *error)
{
    *address = (uintptr_t)malloc(size);
    return *address || device_error(error, CAUSE_OUT_OF_MEMORY, "out of memory");
}

static void release(device_address address)
{
    free(pointer(address));
}

static bool upload(device_address to, const void *from, size_t size, struct error *error)
{
    (void)error;
    memcpy(pointer(to), from, size);
    return true;
}

static bool download(void *to, device_address from, size_t size, struct error *error)
{
    (void)error;
    memcpy(to, pointer(from), size);
    return true;
}

static bool launch(enum rig_kernel kernel, unsigned blocks, struct rig_arguments arguments,
                   struct error *error)
{
    (void)blocks;
    (void)error;
    (kernel == RIG_SWEEP ? rig_sweep : rig_mix)(pointer(arguments.words), pointer(arguments.report),
                                                arguments.count, arguments.seed, arguments.step, 0,
                                                1);
    return true;
}

const struct rig cpu_rig = {
    .open = open_rig,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .launch = launch,
};
