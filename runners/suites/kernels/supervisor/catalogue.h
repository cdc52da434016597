/* A suite's cases and the modules that they need, as the supervisor knows them. */
#pragma once

#include "runners/engine/helper.h"
#include "runners/suites/kernels/supervisor/workers.h"

/* Kernels from one file that are compiled together. */
struct module {
    struct helper helper;
    struct value *request;
    struct strings entries;
    struct value *described; /* the same, as variant.h has them */
    const char *binary;
};

/* The GC_KERNELs of one or more cases. */
struct kernel_uses {
    const struct value *described; /* as variant.h has them */
    struct ARRAY_OF(struct kernel_use {
        struct module *module;
        size_t index; /* among its entries */
    }) bound;         /* once a case that is to run needs them */
};

struct kernel_test {
    struct source_file *file;
    size_t index; /* within that */
    int line;
    struct strings architectures;
    int devices; /* 0 if it does not say */
    bool timed;
    size_t first_case;
};

struct kernel_case {
    const char *name;
    const struct kernel_test *test;
    size_t number;
    ptrdiff_t baseline; /* its number, or -1 */
    struct kernel_uses *kernels;
};

struct source_file {
    struct helper helper;
    const char *library;
    struct ARRAY_OF(struct kernel_test *) tests;
    struct ARRAY_OF(struct kernel_case) cases;
};

/* The `state` of a kernel suite. */
struct catalogue {
    enum device_kind kind;
    const char *architecture;
    size_t device_count;
    double seed;
    struct workers workers;

    const char *cache;
    double cache_size;
    bool cache_has_grown;

    struct value *common; /* what every request to compile has */
    struct helpers files, modules;
    struct strings compilers, notes; /* that the modules reported, each once */
    struct value *module_index; /* from what a module's kernels share to its place in `modules` */
};

/* Compiles the test files and fills in `files`. This needs no device. */
void catalogue_list(struct suite_run *suite);

/* Adds the cases as jobs, compiles the kernels of those that can run, and settles the others. */
void catalogue_build(struct suite_run *suite);

/* NULL unless the case has one, and its kernels were compiled. */
const struct kernel_case *catalogue_baseline(const struct kernel_case *kernel_case);
