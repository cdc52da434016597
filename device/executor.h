/* For each back end that has kernel tests, how they are compiled and run. For children only. */
#pragma once

#include "base/hash.h"
#include "device/backend.h"
#include "device/signature.h"

/* Kernels to compile together. */
struct kernel_source {
    const char *path;
    const char *preamble;   /* CUDA C that comes before the file */
    struct strings entries; /* C++ names, such as "add<float>" */
    struct strings include; /* folders */
    const char *architecture;
};

struct kernel {
    void *function;
    void *module;
    struct gridci_signature signature;
};

struct launch {
    unsigned grid[3];
    unsigned block[3];
    unsigned shared;  /* bytes of dynamic shared memory */
    void **arguments; /* a pointer to each one's value */
};

struct executor {
    enum device_kind kind;

    /*
     * These two need no open device. `identify` adds all but the source that decides what `compile`
     * makes, and names the compiler. `compile` prints its diagnostics, and may use the empty folder
     * `scratch`.
     */
    const char *(*identify)(struct arena *arena, struct hash *hash, struct error *error);
    bool (*compile)(const struct kernel_source *source, const char *scratch, const char *output,
                    struct error *error);

    /* Makes a device the one that the operations below work on. */
    bool (*open)(int index, struct error *error);
    bool (*allocate)(size_t size, device_address *address, struct error *error);
    void (*release)(device_address address);
    bool (*upload)(device_address to, const void *from, size_t size, struct error *error);
    bool (*download)(void *to, device_address from, size_t size, struct error *error);
    /* Loads what `compile` wrote, filling in a kernel for each entry. */
    bool (*load)(const char *path, struct kernel *kernels, size_t count, struct error *error);
    /* Returns when the kernel has ended, so that a fault is put down to the right one. */
    bool (*launch)(const struct kernel *kernel, const struct launch *launch, struct error *error);
};

/* By the name of its kind of device, which may be NULL. */
const struct executor *executor_named(const char *name, struct error *error);
