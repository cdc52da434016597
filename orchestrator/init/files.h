/* Writing what `gridci init` has made, without losing what a user has edited. */
#pragma once

#include "orchestrator/init/generated.h"
#include "orchestrator/init/init.h"

/* `name` is from the repository's `root`. A file that is there already is FILE_KEPT. */
struct init_file *files_add(struct arena *arena, struct init_outcome *outcome, const char *root,
                            const char *name, const char *text);

/* Has the file replace the `earlier` text, unless that was written as it is now. */
void files_replace(struct arena *arena, struct init_file *file, const char *earlier,
                   const struct choices *choices);

/* The files rely on one another, so without `force` an edit in one holds back all. */
bool files_write(struct arena *arena, struct init_outcome *outcome, bool force,
                 struct error *error);

/* A link that leads nowhere counts too. */
bool files_is_there(const char *path);
