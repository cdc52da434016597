/*
 * Each side must run its own code. Python's imports, and caches that are keyed by a module's name,
 * are redirected to the side's own checkout. For the rest, the warm-up is traced: glibc's loader
 * and Python log the files that they load. Installed files that neither loads are watched.
 */
#pragma once

#include <time.h>

#include "base/os.h"
#include "runners/compare/installed.h"
#include "runners/compare/old.h"
#include "runners/compare/side.h"

struct separation {
    struct roots roots;
    const char *folder;         /* for the traces and sitecustomize.py */
    struct timespec started_at; /* before the old side was set up */
    struct timespec split_at; /* when the old side had been set up, and the new one had not begun */
    struct installed_programs old_programs; /* what the old side's set-up has put on PATH */
    struct os_watch watch;
    struct strings shared;      /* watched files that a side has read, and that are not its own */
    struct strings once_shared; /* the same, from an earlier run */
};

/* These three change the sides' environments: before each set-up, and when both are done. */
void separation_before_old(struct separation *separation, struct side *old);
void separation_before_new(struct separation *separation, struct side *old);
bool separation_begin_trace(struct separation *separation, struct side *old, struct side *new,
                            struct error *error);

/* Call it between the old side's warm-up and the new side's. */
void separation_after_old(struct separation *separation, struct side *old);

/* After the old side's warm-up: whether it ran a new program that lies outside its checkout. */
bool separation_old_built_outside(const struct separation *separation, const struct side *old);

/* Call it when both have run. It is a usage error if they shared one of the project's files. */
bool separation_end_trace(struct separation *separation, struct side *old, struct side *new,
                          struct error *error);

/*
 * For a bisection, whose old side is a whole gridci that is to start with the side's environment.
 * The caller names `folder`. If it was traced, a foreign file is one of the project's that it ran,
 * and that is not its own; NULL if there is none.
 */
bool separation_confine(struct separation *separation, struct side *old, bool traced,
                        struct error *error);
const char *separation_find_foreign(struct separation *separation, const struct side *old);
