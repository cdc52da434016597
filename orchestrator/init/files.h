/* Writing what `gridci init` has made, without losing what a user has edited. */
#pragma once

#include "orchestrator/init/generated.h"
#include "orchestrator/init/init.h"

/* `name` is from the repository's `root`. A file that is there already is FILE_KEPT. */
struct init_file *files_add(struct arena *arena, struct init_outcome *outcome, const char *root,
                            const char *name, const char *text);

/* Marks the file as replacing the `earlier` text, unless that is up to date. */
void files_replace(struct arena *arena, struct init_file *file, const char *earlier,
                   const struct saved_options *saved);

/* The files rely on one another, so without `force` an edit in one keeps all from being written. */
bool files_write(struct arena *arena, struct init_outcome *outcome, bool force,
                 struct error *error);

/* Unlike file_exists, it is also true of a dangling link. */
bool files_path_is_taken(const char *path);
