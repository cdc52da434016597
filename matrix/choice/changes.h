/* Which cells and suites a change needs, by the `paths` of platforms and suites. */
#pragma once

#include "matrix/project/project.h"

struct changed_file {
    const char *path; /* from the project's folder */
    bool is_submodule;
    const char *earlier; /* what a file of overrides held before; NULL if that is unknown */
    size_t earlier_length;
};
struct changes ARRAY_OF(struct changed_file);

/* The name by which the project takes overrides from that file, or NULL if it takes none. */
const char *changes_overrides_name(const struct project *project, const char *path);

/*
 * Drops each cell whose `paths` match none of the files. Where only suites' `paths` match, the cell
 * keeps just those suites. If a file could matter to any cell, drops nothing and returns its path.
 */
const char *changes_apply(struct arena *arena, struct project *project,
                          const struct changes *changes);
