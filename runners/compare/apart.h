/*
 * Each side must run its own code. What can be is led to the side's own checkout: Python's
 * imports, and the caches that go by a module's name. For the rest, the warm-up is traced: glibc's
 * loader and Python name the files that they load.
 */
#pragma once

#include <time.h>

#include "runners/compare/old.h"
#include "runners/compare/side.h"

struct apart {
    struct roots roots;
    const char *folder;     /* for the traces, and Python's part */
    struct timespec parted; /* when the old side had been set up, and the new one had not begun */
};

/* These three change the sides' environments: before each set-up, and when both are done. */
void apart_before_old(struct apart *apart, struct side *old);
void apart_before_new(struct apart *apart, struct side *old);
bool apart_begin_trace(struct apart *apart, struct side *old, struct side *new,
                       struct error *error);

/* Once both have run. That they share a file of the project's is a usage error. */
bool apart_end_trace(struct apart *apart, struct side *old, struct side *new, struct error *error);

/*
 * For a bisection, whose old side is a whole gridci that is to start with the side's environment.
 * The caller names `folder`. If it was traced, a stray is a file of the project's that it ran, and
 * that is not its own; NULL if there is none.
 */
bool apart_confine(struct apart *apart, struct side *old, bool traced, struct error *error);
const char *apart_find_stray(const struct apart *apart, const struct side *old);
