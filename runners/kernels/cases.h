/* The cases in a compiled test file. It runs users' code, so only children use it. */
#pragma once

#include "device/executor.h"
#include "runners/kernels/gridci.h"

enum { CASES_LIMIT = 1000000 }; /* of one test */

struct test_file {
    struct ARRAY_OF(const struct gc_test_ *) tests;
};

/* Loads the library; its tests register themselves meanwhile. */
bool cases_load(struct arena *arena, const char *library, struct test_file *file,
                struct error *error);

/* How many cases the test has; 0, with an error, if its clauses are unsound. */
size_t cases_count(const struct gc_test_ *test, struct error *error);

/* The kernels of one case that come from one file, and so are compiled together. */
struct case_module {
    struct kernel_source source; /* without `include` and `architecture` */
    struct strings variables;    /* the GC_KERNEL that each entry stands for */
};

struct test_case {
    const char *name; /* such as "adds[T=f16,n=1000]" */
    const void **values;
    struct ARRAY_OF(struct case_module) modules;
};

/* The case with that number, the last clause turning fastest. */
struct test_case cases_select(struct arena *arena, const struct gc_test_ *test, size_t number);
