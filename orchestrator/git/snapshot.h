/*
 * The working tree as a commit on a remote. This runs the git program, which has the user's
 * filters, hooks and credentials, and may ask for those on the terminal. Only objects are added
 * here: the index, the branches and the stash stay as they are.
 */
#pragma once

#include "base/array.h"
#include "base/error.h"

struct snapshot {
    const char *commit;

    /*
     * Its parent is the newest ancestor of HEAD that the remote has, so that no commit in between
     * is sent, nor a file that one of them held. It is NULL if there is none.
     */
    const char *parent;
    struct strings changes;    /* since then, as "M path" */
    struct strings untracked;  /* and left out; a folder's name ends in a slash */
    struct strings submodules; /* whose edits are left out */
};

const char *snapshot_find_root(struct arena *arena, const char *folder, struct error *error);

/* The remote that pushes to OWNER/NAME and nowhere else. That there is none is a usage error. */
const char *snapshot_find_remote(struct arena *arena, const char *folder, const char *repository,
                                 struct error *error);

struct snapshot_request {
    const char *root, *remote;
    const char *scratch;    /* a folder */
    struct strings added;   /* besides the tracked files, unless git ignores them */
    struct strings removed; /* from those; these are spelled from the root */
};

bool snapshot_take(struct arena *arena, const struct snapshot_request *request,
                   struct snapshot *snapshot, struct error *error);

bool snapshot_push(const char *folder, const char *remote, const char *commit, const char *branch,
                   struct error *error);

/* One that is not there counts as deleted. */
bool snapshot_delete_branch(const char *folder, const char *remote, const char *branch,
                            struct error *error);
