/*
 * What a health check needs of a device: memory, copies, and a few kernels of gridci's own. Unlike
 * an executor, the test kernels need no toolkit. A process has one open, and never closes it.
 */
#pragma once

#include "device/backend.h"

enum { TEST_KERNEL_BLOCK_THREADS = 256 };

/* kernels.h says what each does. */
enum test_kernel { TEST_KERNEL_SWEEP, TEST_KERNEL_MIX, TEST_KERNEL_TENSOR };
extern const char *const test_kernel_names[];

/* The steps of a sweep, which between them have each bit hold both values. */
enum test_kernel_sweep { SWEEP_WRITE, SWEEP_COMPARE_AND_INVERT, SWEEP_COMPARE_INVERSE };

/* Every kernel takes these, in this order. */
struct test_kernel_arguments {
    device_address words;
    device_address report;
    uint64_t count;
    uint64_t seed;
    uint32_t step;
};

/* For the interfaces that take a pointer to each. */
#define TEST_KERNEL_ARGUMENT_POINTERS(arguments)                                                   \
    {                                                                                              \
        &(arguments).words, &(arguments).report, &(arguments).count, &(arguments).seed,            \
            &(arguments).step                                                                      \
    }

/* An open device's properties. Zero means unknown. */
struct test_kernel_facts {
    unsigned multiprocessors; /* only if kernels can tell which one they are on */
    unsigned blocks;          /* enough to fill it */
    bool has_tensor_cores;
    bool shares_host_memory;
    double rated_bandwidth; /* of its memory, in bytes a second */
};

struct test_kernels {
    /* Opens the first device that this process sees. CAUSE_UNSUPPORTED: it lacks a compiler. */
    bool (*open)(enum device_kind kind, struct test_kernel_facts *facts, struct error *error);

    /* May be NULL. */
    bool (*free_memory)(uint64_t *size, struct error *error);

    bool (*allocate)(device_address *address, size_t size, struct error *error);
    void (*release)(device_address address);

    /* Addresses are as `allocate` gave them: for some back ends they are only handles. */
    bool (*upload)(device_address to, const void *from, size_t size, struct error *error);
    bool (*download)(void *to, device_address from, size_t size, struct error *error);

    /* Returns when the kernel has ended. */
    bool (*launch)(enum test_kernel kernel, unsigned blocks, struct test_kernel_arguments arguments,
                   struct error *error);

    /* Copies `from` to this process's second device, and back into `to`. May be NULL. */
    bool (*copy_through_peer)(device_address to, device_address from, size_t size, bool *direct,
                              struct error *error);
};

/* The text of kernels.h, for the back ends that compile it. */
extern const char test_kernel_source[];
