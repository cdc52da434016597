/* A test program that was built with a C++ framework, and its cases. */
#pragma once

#include "base/data/xml.h"
#include "runners/engine/kind.h"
#include "runners/suites/native/signature.h"

enum { MOST_REPEATS = 1000000 }; /* that a framework's own option may ask for */

struct batch;

/* A job's `detail`, or the first member of that. */
struct native_case {
    const char *name; /* the framework's own */
    struct program *program;
    size_t index; /* in the order that the program runs them */
    const char *file;
    int line;
    bool disabled;
    bool hidden;       /* it runs only when it is asked for */
    bool is_ambiguous; /* its name cannot select it alone, so it gets a process to itself */

    struct gtest_record *record; /* NULL unless the user wants GoogleTest's report of it */
};
struct native_cases ARRAY_OF(struct native_case);

struct program {
    const struct framework *framework;
    const char *name; /* for people */
    const char *path;
    struct strings wrapper;
    const char *folder; /* where it runs */
    const struct environment *environment;

    /* From `take_arguments`. */
    struct strings arguments; /* for each of its processes */
    struct strings selectors; /* the user's choice of cases, for listing them */
    const char *output;       /* as in GTEST_OUTPUT, or NULL */
    const char *junit;        /* the file that Catch2's JUnit reporter was to write, or NULL */
    int repeat;               /* --gtest_repeat, or 0 */
    int most_failures;        /* after which it was to stop, or 0 */
    int seed;                 /* set before it, and cleared if the program has no use for it */

    /* From programs_list. */
    struct attempt listing;
    struct native_cases cases;

    bool isolated;              /* its output cannot be followed, so each case gets a process */
    struct attempt unexplained; /* the failure of the process that showed this */
};
struct programs ARRAY_OF(struct program *);

struct framework {
    const char *name;
    enum signature signature;
    const char *const *queries;  /* options with which it runs no test; ends with NULL */
    const char *mark;            /* how its lines about cases begin, for lines.h */
    const char *failure_heading; /* these two are for finding.h */
    const char *skip_heading;

    /* Sorts the user's arguments into the program's fields. */
    bool (*take_arguments)(struct arena *arena, const struct strings *words,
                           struct program *program, struct error *error);

    /* Adds the arguments that make it list its cases in an XML file, and reads that. */
    void (*ask_for_list)(struct arena *arena, const char *path, struct strings *words);
    void (*read_list)(struct arena *arena, const struct xml_element *root, struct program *program);

    /* Adds the arguments that make it run the batch. */
    bool (*prepare)(struct batch *batch, struct strings *words, struct error *error);
    void (*started)(struct batch *batch);
    void (*read_line)(struct batch *batch, const char *line, size_t length);
    void (*judge)(struct batch *batch, const struct process_end *end, struct attempt *attempt);
};

extern const struct framework gtest_framework, catch2_framework;

/* The wrapper, the path and the arguments. */
struct strings program_command(struct arena *arena, const struct program *program);

/* Asks each for its cases. One that fails has none, and its `listing` says why. */
bool programs_list(struct suite_run *suite, const struct programs *programs, struct error *error);

/* Frameworks copy any bytes into their XML, so this repairs it first. NULL if it cannot be read. */
struct xml_element *program_read_xml(struct arena *arena, const char *path);

/* Makes a job that has just been added run this case. */
void program_assign(struct native_case *native, struct job *job);

/* Sets a test's place, unless `file` is NULL. `program` is needed only for a relative path. */
void program_place_test(const struct program *program, struct job *job, const char *file, int line);

/* Calls its framework's `take_arguments`, with the suite's seed. */
bool program_take_arguments(struct suite_run *suite, const struct strings *words,
                            struct program *program, struct error *error);
