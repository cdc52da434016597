/* `gridci init`: a project file, and the workflows that run it. */
#pragma once

#include "matrix/project/project.h"
#include "orchestrator/init/from.h"

struct init_request {
    const char *name;   /* of a further workflow, or NULL */
    const char *config; /* the project file, from here; NULL for the usual one */
    const char *source; /* URL@REF of gridci itself, or NULL */
    const char *origin; /* the default `source`, which this program's build recorded */
    bool static_cells;
    bool pages;
    const char *from, *job; /* a workflow to start from and its job, or NULL */
    bool update;
    bool force; /* an update replaces edited files too */
};

struct init_file {
    const char *name; /* from the repository's root */
    const char *path;
    const char *text;
    enum { FILE_KEPT, FILE_NEW, FILE_UPDATED, FILE_EDITED } state;
    const char *diff;   /* from the file that is there, if that may hold edits; or NULL */
    const char *backup; /* where that file has been moved to, or NULL */
};

struct init_outcome {
    struct strings findings;
    struct omissions omissions; /* of the workflow that it started from */
    struct ARRAY_OF(struct init_file) files;
    struct project project;
    const char *kept_source; /* that an update took from the files, or NULL */
};

/*
 * Writes the files that are not there, and in an update replaces the generated ones. Nothing is
 * written if the request or the project is wrong, or if a file is FILE_EDITED without `force`.
 */
bool init_repository(struct arena *arena, const struct init_request *request,
                     struct init_outcome *outcome, struct error *error);
