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
    struct strings changes; /* since its parent, as "M path" */

    /* What is left out. */
    struct strings untracked; /* a folder's name ends in a slash */
    struct strings ignored;   /* though tracked, and edited */
    struct strings hidden;    /* edits within submodules, and those that git is told to overlook */
};

const char *snapshot_find_root(struct arena *arena, const char *folder, struct error *error);

/* The remote that pushes to OWNER/NAME and nowhere else. That there is none is a usage error. */
const char *snapshot_find_remote(struct arena *arena, const char *folder, const char *repository,
                                 struct error *error);

/*
 * The newest ancestor of HEAD that the remote had at the last fetch or push; "" if there is none.
 * With that as its parent a snapshot brings no commit in between, nor a file that one of them held.
 */
const char *snapshot_find_parent(struct arena *arena, const char *root, const char *remote,
                                 struct error *error);

struct snapshot_request {
    const char *root;
    const char *parent;     /* or NULL */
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
