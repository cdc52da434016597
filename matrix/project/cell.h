/* A cell: one combination of the matrix, with its settings, steps and suites resolved. */
#pragma once

#include "matrix/project/expand.h"
#include "matrix/project/placement.h"
#include "matrix/project/settings.h"

/* What the job is called where the project names none, as in a workflow with a job `test`. */
#define CELL_DEFAULT_NAME "test"

/* A command that is no test: an entry of `setup`, `checks`, `teardown` or a build, or `activate`.
 */
struct step {
    const char *name;
    const char *script;
    const char *folder;
    const char *working_directory; /* that gave `folder`, or NULL; see variables.h */
    const struct value *env;       /* or NULL */
    double timeout;
    int retries;
    enum blame blame;
};
struct steps ARRAY_OF(struct step);

/* What is built once for all the cells that name it. */
struct cell_build {
    const char *name;
    struct position at;
    struct placement placement;
    const struct value *env; /* or NULL */
    struct steps steps;
    struct strings outputs; /* patterns, from the project's folder */
};

struct suite {
    const char *name;
    const char *kind;       /* the key that named what to run, such as "programs" */
    struct position at;     /* no file: the suite is not from the project file */
    bool from_command_line; /* after "--", so a shell has filled in its words' variables */
    const char *folder;
    const char *working_directory; /* that gave `folder`, or NULL; see variables.h */
    struct step activate;          /* no script: none */
    struct settings settings;

    struct strings subjects;  /* a script, patterns for files, or a tool's arguments, by kind */
    struct strings arguments; /* after each program */
    struct strings wrapper;   /* before each program */
    struct strings command;   /* in place of the kind's usual tool */
    struct strings include;   /* folders with headers */
    struct strings flags;     /* for a compiler */
    struct strings libraries; /* to link with */
    const struct value *defines;
};
struct suites ARRAY_OF(struct suite);

struct override {
    struct strings tests;
    struct position at;
    struct settings layer;
    enum { SKIP_UNSET, SKIP_NO, SKIP_YES } skip;
    const char *reason; /* or NULL */
    const char *until;  /* a date, as 2027-01-31; or NULL */
};
struct overrides ARRAY_OF(struct override);

/* The `paths` of a platform or a suite. */
struct path_filter {
    struct strings patterns;
    const char *suite; /* NULL for a platform's */
};

struct cell {
    const char *name;
    const struct value *matrix;
    const struct value *contexts; /* what its expressions saw */
    const char *folder;           /* the project's; absolute, as are those of steps and suites */
    struct placement placement;
    struct settings settings;
    int shard;                /* from 1 to settings.shards; 0 runs all the tests */
    const struct cell *whole; /* of which this is a shard, or NULL */
    struct values platforms;  /* the entries that hold for it */
    struct ARRAY_OF(struct path_filter) path_filters; /* of those and of its suites */
    const char *dropped;                              /* why it was not chosen, or NULL */
    bool lacks_suites; /* some were dropped, as the changes do not need them */

    struct cell_build *build; /* or NULL; cells of a project that share it have the same */
    struct steps setup;
    struct step activate; /* no script: none */
    struct steps checks;
    struct suites suites;
    struct steps teardown;
    struct strings artifacts; /* patterns for files */
    struct overrides overrides;
    struct strings secrets; /* names of variables whose values logs must hide */
};
struct cells ARRAY_OF(struct cell);

/* What all the cells of a project are read from. */
struct cell_source {
    const struct value *root;
    const char *folder;
    const struct settings *options; /* from the command line, which override the file's */
    const struct value *contexts;   /* as contexts.h makes them */
    size_t variables;               /* that have been read so far */
};

/*
 * Reads the cell of one combination. With a NULL combination it only checks the file: every entry
 * whatever its `if`, and of expressions just the syntax.
 */
bool cell_read(struct arena *arena, struct cell_source *source,
               const struct combination *combination, struct cell *cell, struct error *error);

/* A cell in the current folder, with no suites yet, for commands that have no project file. */
struct cell cell_without_project(struct arena *arena, const struct settings *options);

/* A copy whose suites can be changed too. */
struct cell *cell_copy(struct arena *arena, const struct cell *cell);

/* Shard `index` of `count`, named "NAME (2/4)". `whole` is borrowed. */
struct cell cell_shard(struct arena *arena, const struct cell *whole, int index, int count);

/* Leaves out the suites that have none of these names. */
void cell_keep_suites(struct arena *arena, struct cell *cell, const struct strings *names);

struct strings cell_suite_names(struct arena *arena, const struct cell *cell);

/* Such as "2/4"; NULL for a cell that is no shard. */
const char *cell_shard_text(struct arena *arena, const struct cell *cell);

/* The settings of one test: its suite's, or a copy of them with the overrides that match. */
const struct settings *cell_test_settings(struct arena *arena, const struct cell *cell,
                                          const struct settings *suite_settings, const char *id);
