/* The cases in a compiled test file. It runs users' code, so only children use it. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "runners/suites/kernels/gridci.h"

enum { CASES_LIMIT = 1000000 }; /* of one test */

struct test_file {
    struct ARRAY_OF(const struct gc_test_ *) tests;
};

/* Loads the library; its tests register themselves meanwhile. */
bool cases_load(struct arena *arena, const char *library, struct test_file *file,
                struct error *error);

/* How many cases the test has; 0, with an error, if its clauses are invalid. */
size_t cases_count(const struct gc_test_ *test, struct error *error);

/* Whether the clause names something in a source: a kernel, a launcher or a variable. */
bool cases_is_entry(const struct gc_clause_ *clause);

/* The first of that kind, or NULL. */
const struct gc_clause_ *cases_find_clause(const struct gc_test_ *test, enum gc_clause_kind_ kind);

struct test_case {
    const struct gc_test_ *test;
    const char *name;    /* such as "adds[T=f16,n=1000]" */
    const void **values; /* one for each clause */
    const char **labels; /* those as the name has them, or NULL */
};

/* The case with that number. The last clause varies fastest. */
struct test_case cases_select(struct arena *arena, const struct gc_test_ *test, size_t number);

/* Changes a case's number to its baseline's. Without a baseline it is unchanged. */
bool cases_find_baseline(const struct gc_test_ *test, size_t *number, struct error *error);
