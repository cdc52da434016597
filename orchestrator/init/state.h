/* What the parts of init share. */
#pragma once

#include "base/data/json.h"
#include "base/path.h"
#include "matrix/project/project.h"
#include "orchestrator/init/files.h"

enum { GENERATED_FILES = 4 };

/* The state while one project file's workflows are generated. */
struct init {
    struct arena *arena;
    const struct init_request *request;
    const char *root; /* absolute, and without links */
    const char *name; /* that --name gave it, or NULL */
    struct value *placeholders;
    const char *prepare; /* the action's text, unless it comes from the template */
    struct init_outcome *outcome;

    const char *earlier[GENERATED_FILES]; /* in an update, the text of each existing file */
    struct saved_options saved;           /* from those, or from the workflow of --from */
};

static inline const char *init_quoted(struct arena *arena, const char *text)
{
    return json_text(arena, value_string(arena, text));
}

static inline const char *init_path(const struct init *init, const char *name)
{
    return path_to_display(path_join(init->arena, init->root, name));
}

/* How a project file is read for its workflows. `name` is that of --name, or NULL. */
struct project_options init_project_options(const char *name);

/* Loads the project file, which it first generates if need be, and fills in its path. */
bool init_add_project(struct init *init, struct project *project, struct error *error);
