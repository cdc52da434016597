/* The commit that a cell is compared with: its files, and the same cell there. */
#pragma once

#include "runners/output/run.h"

/* Both are absolute, and without links. */
struct roots {
    const char *old, *new;
};

struct old_commit {
    const char *id; /* NULL if the checkout was given, and git cannot tell */
    struct roots roots;
    struct cell *cell;          /* NULL if the commit lacks the project's folder */
    int lock;                   /* on the checkout, for the caller to close; or -1 */
    struct strings once_shared; /* as given to old_discard in an earlier run */
};

/* The cell is that of the commit's own project file, or else the present one in its folder. */
bool old_open(struct arena *arena, struct supervisor *supervisor, const struct cell *cell,
              const struct run_options *options, struct old_commit *old, struct error *error);

/*
 * Removes a kept checkout, whose next build would look up to date, because the sides have shared
 * these files. They are remembered, as the manifest that named them may not last.
 */
void old_discard(struct arena *arena, const struct old_commit *old, const struct strings *shared);

/* The variables of `environment` that name files of the new checkout, naming the old one's. */
const struct value *old_variables(struct arena *arena, const struct roots *roots,
                                  const struct environment *environment);
