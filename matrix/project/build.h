/* The builds of a project, which its cells share by name. */
#pragma once

#include "matrix/project/cell.h"

/* A build, with some of the cells that need it. */
struct build_group {
    const struct cell_build *build;
    struct ARRAY_OF(const struct cell *) cells;
};
struct build_groups ARRAY_OF(struct build_group);

/* The builds of these cells, in the order in which they are first needed. */
struct build_groups build_group_cells(struct arena *arena, const struct cells *cells);

/* Points the cell at an earlier cell's build of the same name. Fails if the two builds differ. */
bool build_share(const struct cells *earlier, struct cell *cell, struct error *error);

/* A name for the build's folder or artifact, unique among builds and cells. */
const char *build_id(struct arena *arena, const struct cell_build *build);
