/* The health check's kernels, run on the host as plain C. */
#include "device/test_kernels/interface.h"

#include <stdlib.h>

#include "device/test_kernels/kernels.h"

static void *pointer(device_address address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static bool open_test_kernels(enum device_kind kind, struct test_kernel_facts *facts,
                              struct error *error)
{
    (void)kind;
    (void)error;
    *facts = (struct test_kernel_facts){.blocks = 1, .shares_host_memory = true};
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

static bool launch(enum test_kernel kernel, unsigned blocks, struct test_kernel_arguments arguments,
                   struct error *error)
{
    (void)blocks;
    (void)error;
    (kernel == TEST_KERNEL_SWEEP ? rig_sweep : rig_mix)(pointer(arguments.words),
                                                        pointer(arguments.report), arguments.count,
                                                        arguments.seed, arguments.step, 0, 1);
    return true;
}

const struct test_kernels cpu_test_kernels = {
    .open = open_test_kernels,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .launch = launch,
};
