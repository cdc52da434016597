/* For each back end that has kernel tests, how they are compiled and run. For children only. */
#pragma once

#include "base/buffer.h"
#include "base/hash.h"
#include "device/backend.h"
#include "device/includes.h"
#include "device/signature.h"

enum {
    MOST_STREAMS = 8,
    FENCE_SIZE = 2 << 20,       /* the least that is left unmapped after a fenced region */
    CACHE_WIPE_SIZE = 256 << 20 /* what is written to empty a device's caches */
};

/* What a kernel's file holds. */
enum source_form { FORM_CUDA_C = 1, FORM_OPENCL_C = 2, FORM_CUDA_IMAGE = 4 };

struct entry {
    const char *name; /* in the source's language, such as "add<float>" */
    enum gridci_kind kind;
};

/* Kernels, launchers and variables to compile together. */
struct kernel_source {
    const char *path;
    enum source_form form;
    const char *preamble; /* source that comes before the file */
    struct ARRAY_OF(struct entry) entries;
    struct strings include; /* folders */
    struct strings system;  /* folders too, of -isystem */
    struct strings forced;  /* headers that the preamble includes */
    const char *architecture;
    struct includes includes;

    /* For `cuda`. The others find the macros and folders of the flags in the members above. */
    enum compiler compiler;
    struct strings flags, libraries;
};

/* What a compile gives. */
struct compiled {
    struct arena *arena; /* for the texts */
    struct buffer bytes;
    const char *compiler;  /* with its version; at first, what `identify` said */
    const char *note;      /* for the user, or NULL */
    struct strings inputs; /* the files that it read; none if it cannot tell */
};

/* An entry as it is loaded on one device. */
struct kernel {
    void *function;
    void *module;
    struct gridci_signature signature;
    device_address address; /* of a variable */
};

struct region {
    device_address address;
    size_t size;
    bool fenced; /* reading or writing past its end faults */
};

struct launch {
    const struct kernel *kernel;
    int device, stream;
    unsigned grid[3];
    unsigned block[3];
    unsigned shared;  /* bytes of dynamic shared memory */
    void **arguments; /* a pointer to each parameter's value */
    size_t *sizes;    /* of those values */
    unsigned order;   /* where a back end picks the order of threads, each number picks another */
    double *result;   /* for what a launcher returns */
};
struct launches ARRAY_OF(struct launch);

enum { TENSOR_MAP_SIZE = 128, TENSOR_MAP_ALIGNMENT = 128, MOST_TENSOR_DIMENSIONS = 5 };

/* A dense array, to be copied in tiles. Its dimensions go from the innermost outwards. */
struct tensor {
    device_address address;
    struct gridci_parameter element;
    unsigned rank;
    uint64_t shape[MOST_TENSOR_DIMENSIONS];
    uint32_t box[MOST_TENSOR_DIMENSIONS];
    unsigned swizzle; /* in bytes */
};

struct executor {
    enum device_kind kind;
    unsigned forms; /* of source that it takes */
    bool has_launchers, has_variables;

    /*
     * These two need no call to `open`. `identify` hashes everything but the source that affects
     * the output, and returns the compiler's name. `compile` prints its diagnostics, and may use
     * the folder `scratch`.
     */
    const char *(*identify)(struct arena *arena, const struct kernel_source *source,
                            struct hash *hash, struct error *error);
    bool (*compile)(const struct kernel_source *source, const char *scratch,
                    struct compiled *output, struct error *error);

    /* Makes a device the one that the next five work on. Only the first time is slow. */
    bool (*open)(int index, struct error *error);
    /* Loads a file with the output of `compile`, filling in a kernel for each entry. */
    bool (*load)(const char *path, struct kernel *kernels, size_t count, struct error *error);
    /* Gives exactly `size` bytes or, if a fence is wanted and possible, at least that many. */
    bool (*allocate)(size_t size, bool fence, struct region *region, struct error *error);
    void (*release)(const struct region *region);

    /* These three run in order, but may complete, or fail, only in `finish`. */
    bool (*upload)(device_address to, const void *from, size_t size, struct error *error);
    bool (*download)(void *to, device_address from, size_t size, struct error *error);
    /* Launches that share a device and a stream run in order; all others, side by side. */
    bool (*run)(const struct launches *launches, struct error *error);
    bool (*finish)(struct error *error); /* NULL if those do not return early */

    /* Runs launches on the open device, to their end, with its caches cold and by its own clock. */
    bool (*time)(const struct launches *launches, double *seconds, struct error *error);

    /* Fills in a descriptor for TMA; NULL if the back end has none. */
    bool (*map_tensor)(const struct tensor *tensor, void *map, struct error *error);
};

/* By the name of its kind of device, which may be NULL. */
const struct executor *executor_named(const char *name, struct error *error);

/* Whether any of them may run beside another. */
bool launches_overlap(const struct launches *launches);
