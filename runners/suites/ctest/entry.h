/* The tests of a CMake build, as `ctest --show-only=json-v1` describes them. */
#pragma once

#include "runners/suites/native/program.h"

struct entries ARRAY_OF(struct entry *);

/* A job's `detail`. */
struct entry {
    struct native_case warm; /* its `program` is NULL unless the entry runs as a case of one */

    const char *name;         /* ctest's, and " #2" for the second that has it */
    size_t index;             /* in its list */
    struct strings command;   /* empty if ctest did not find the program */
    struct value *properties; /* by name */
    const char *folder;
    const char *file; /* where it was added, or NULL */
    int line;

    struct entries after;    /* that must have ended first */
    struct entries setups;   /* that must have succeeded as well */
    struct entries cleanups; /* of the fixtures that it requires */

    struct job *job;     /* NULL if it is not chosen */
    bool needed;         /* it is a fixture of a chosen entry */
    bool blocked;        /* by a set-up that failed */
    const char *wrapper; /* an unknown one in front of a framework's program, or NULL */
    bool added;          /* to the suite, or passed over */
};

/* Reads ctest's output, in which other lines may come before and after the JSON. */
bool entries_read(struct arena *arena, const char *text, size_t length, struct entries *entries,
                  struct error *error);

/* Each gives nothing, or false, for a property that is not set. */
struct strings entry_list(struct arena *arena, const struct entry *entry, const char *property);
bool entry_has(const struct entry *entry, const char *property);

/* Applies ENVIRONMENT and ENVIRONMENT_MODIFICATION. */
bool entry_set_variables(struct arena *arena, const struct entry *entry,
                         struct environment *environment, struct error *error);
