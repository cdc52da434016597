/* A project file or a bare matrix file, and the cells that it gives. */
#pragma once

#include "matrix/cell.h"

#define PROJECT_FILE "gridci.yml"

struct project {
    const char *path;
    const char *folder; /* absolute */
    const struct value *root;
    bool bare_matrix; /* the file is only a matrix, so its cells have no settings or suites */
    const struct settings *options;
    struct cells cells;
};

/* The project file here or in the nearest folder above within the repository; NULL if none. */
const char *project_find(struct arena *arena);

/* Loads and checks the whole file, and resolves every cell with `options` laid over it. */
bool project_load(struct arena *arena, const char *path, const struct settings *options,
                  struct project *project, struct error *error);

/* The same for a file that is already loaded, and may be a bare matrix. */
bool project_read(struct arena *arena, const struct value *root, const struct settings *options,
                  struct project *project, struct error *error);

/* Resolves a cell for any combination, whether or not the matrix has it. */
bool project_read_cell(struct arena *arena, const struct project *project,
                       const struct combination *combination, struct cell *cell,
                       struct error *error);
