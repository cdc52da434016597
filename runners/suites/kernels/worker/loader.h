/* The test libraries and kernels that a worker has loaded. Each is loaded once, and stays. */
#pragma once

#include "base/data/value.h"
#include "device/executor.h"
#include "runners/suites/kernels/cases.h"

/* A test file's library, or a module on one device. */
struct loaded {
    const char *path;
    int device;
    struct test_file file;
    struct kernel *kernels;
};

struct loader {
    const struct executor *executor;
    struct arena arena;
    struct ARRAY_OF(struct loaded) loaded;
};

/* The test that a request names. */
const struct gc_test_ *loader_find_test(struct loader *loader, const struct value *request,
                                        struct error *error);

/* Loads a request's `kernels` on each of the session's devices, and adds them to the session. */
bool loader_bind_kernels(struct loader *loader, const struct gc_test_ *test,
                         const struct value *kernels, struct error *error);
