/* Reading the project file for one cell: what the readers of its parts share. */
#pragma once

#include "matrix/expr/expr.h"
#include "matrix/project/cell.h"

struct reader {
    struct arena *arena;
    struct cell *cell;
    struct cell_source *source;
    bool checking; /* there is no cell: every `if` holds, and expressions give nothing */
    struct value *contexts;
    struct scope scope;
    struct value *build; /* as the top level and the platforms so far have written it, or NULL */
    struct steps *steps; /* of the build, while those are read */
    struct error *error;
};

/* Sets up the contexts. `matrix` is NULL when only checking. */
void reader_start(struct reader *reader, const struct value *matrix);

/* Lets later expressions see these variables in `env`, over the process's own. */
void reader_set_env(struct reader *reader, const struct value *variables);

/*
 * A copy of `map` with its values evaluated: those of the NULL-terminated `keys`, or with NULL all
 * but `if`. When checking, a value that holds an expression becomes null.
 */
const struct value *reader_evaluate(struct reader *reader, const struct value *map,
                                    const char *const *keys);

/* Applies the settings in `map` to `settings`. Their expressions see the earlier `env`. */
bool reader_settings(struct reader *reader, const struct value *map, struct settings *settings);

/* Calls `read` for each entry of the list at `key` whose `if` holds. */
bool reader_each(struct reader *reader, const struct value *root, const char *key,
                 bool (*read)(struct reader *reader, const struct value *entry));

/* Adds the `paths` of the entry of `suite`, or with NULL of a platform, to the cell. */
bool reader_paths(struct reader *reader, const struct value *entry, const char *suite);

/* An evaluated entry's `working-directory`, and the absolute folder; by default the project's. */
bool reader_folder(struct reader *reader, const struct value *entry, const char **given,
                   const char **folder);

/* A copy of `map` in whose paths a ${{ env.NAME }} has become ${NAME}, to be filled in later. */
const struct value *variables_defer(struct reader *reader, const struct value *map);

/* Merges in the `build` of the top level or a platform. build_read reads the merged result. */
bool build_merge(struct reader *reader, const struct value *map);
bool build_read(struct reader *reader);

bool step_read_build(struct reader *reader, const struct value *entry);
bool step_read_setup(struct reader *reader, const struct value *entry);
bool step_read_check(struct reader *reader, const struct value *entry);
bool step_read_teardown(struct reader *reader, const struct value *entry);
bool suite_read(struct reader *reader, const struct value *entry);
bool override_read(struct reader *reader, const struct value *entry);

/* The `activate` of a map that has been evaluated. */
bool step_read_activate(struct reader *reader, const struct value *map, struct step *step);
