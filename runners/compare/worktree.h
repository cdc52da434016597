/*
 * Another commit of the user's repository, in a folder of gridci's own. This runs the git program,
 * so gridci-runner can do it too, and git's filters (LFS) and partial clones work.
 *
 * The folder is a worktree that the repository does not know of. It has its own HEAD and index and
 * shares the objects, tags and configuration, so `git describe` works in it. The user's files,
 * index, stash and list of worktrees stay as they are, and no hook runs. To remove the folder is
 * all the clean-up that it needs: one in the supervisor's scratch folder is gone even after a kill.
 */
#pragma once

#include "base/process/loop.h"

/* The full id of `revision` in the repository around `folder`. An unknown one is a usage error. */
const char *worktree_resolve(struct arena *arena, struct loop *loop, const char *folder,
                             const char *revision, struct error *error);

/*
 * Puts `commit`, a full id, into `root`, which is absolute, with the submodules that the user has
 * checked out, in place of whatever was there. Returns what `folder` is in there, which that commit
 * may lack. A commit whose files cannot be fetched is STATUS_MACHINE.
 *
 * One process at a time may use a `root` again, even after a kill. Files that are the same then
 * keep their times and ignored files stay, so a build there is incremental.
 */
const char *worktree_check_out(struct arena *arena, struct loop *loop, const char *folder,
                               const char *commit, const char *root, struct error *error);
