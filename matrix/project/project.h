/* A project file or a bare matrix file, and the cells that it gives. */
#pragma once

#include "matrix/project/audit.h"
#include "matrix/project/cell.h"
#include "matrix/project/contexts.h"
#include "matrix/project/warnings.h"

#define PROJECT_FILE "gridci.yml"

enum { PROJECT_CELL_LIMIT = 4096 }; /* with their shards */

/* What the command line adds to a project file. A zeroed one adds nothing. */
struct project_options {
    struct settings settings;
    struct trigger trigger;
    const char *folder; /* that the cells run in, if not the file's own; absolute */
};

struct project {
    const char *path;
    const char *folder; /* absolute */
    const struct value *root;
    struct project_options options; /* that it was read with */
    bool bare_matrix; /* the file is only a matrix, so its cells have no settings or suites */
    struct cell_source *source;
    const struct value *matrix;   /* or NULL */
    struct value *override_files; /* their contents, by their paths from the folder */
    struct audit audit;
    struct strings ignored_paths;
    struct cells cells; /* one for each shard */
};

/* The project file here or in the nearest folder above within the repository; NULL if none. */
const char *project_find(struct arena *arena);

/* The NAME of a project file NAME.gridci.yml, or NULL. `path` may be NULL. */
const char *project_name(struct arena *arena, const char *path);

/* Loads and checks the whole file, and resolves every cell with `options` applied. */
bool project_load(struct arena *arena, const char *path, const struct project_options *options,
                  struct project *project, struct error *error);

/* The same for a file that is already loaded, and may be a bare matrix. */
bool project_read(struct arena *arena, const struct value *root,
                  const struct project_options *options, struct project *project,
                  struct error *error);

/* A name for the cell's folder or artifact, which no other cell has. `project` may be NULL. */
const char *project_cell_slug(struct arena *arena, const struct project *project,
                              const struct cell *cell);

/* The labels of a pull request that the file looks for, each once. */
struct strings project_labels(struct arena *arena, const struct project *project);

/* The overrides that are past their `until` at the time `now`, each once. */
struct overrides project_expired_overrides(struct arena *arena, const struct project *project,
                                           double now);

void project_warn(const struct project *project, struct warnings *warnings);
