/* Which files differ from a commit. */
#include "orchestrator/git/library.h"

static bool is_left_out(git_index *index, const git_diff_delta *delta)
{
    const git_index_entry *entry = LAZY(git_index_get_bypath)(index, delta->old_file.path, 0);
    return delta->status == GIT_DELTA_DELETED && entry &&
           entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE;
}

static void add_paths(struct arena *arena, const git_diff *diff, git_index *index,
                      struct strings *paths)
{
    for (size_t i = 0; i < LAZY(git_diff_num_deltas)(diff); i++) {
        const git_diff_delta *delta = LAZY(git_diff_get_delta)(diff, i);
        bool submodule = delta->old_file.mode == GIT_FILEMODE_COMMIT ||
                         delta->new_file.mode == GIT_FILEMODE_COMMIT;
        if (!is_left_out(index, delta))
            array_push(arena, paths,
                       arena_format(arena, "%s%s", delta->new_file.path, submodule ? "/" : ""));
    }
}

/* Merged into one, the two diffs would lose a new file that a sparse checkout leaves out. */
static bool compare(const struct checkout *checkout, const git_oid *id, struct strings *paths,
                    struct error *error)
{
    git_repository *repository = checkout->repository;
    SCOPED(commit, commit);
    SCOPED(tree, tree);
    SCOPED(index, index);
    SCOPED(diff, staged);
    SCOPED(diff, unstaged);
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS;
    options.ignore_submodules = GIT_SUBMODULE_IGNORE_NONE;
    if (LAZY(git_commit_lookup)(&commit, repository, id) != 0 ||
        LAZY(git_commit_tree)(&tree, commit) != 0 ||
        LAZY(git_repository_index)(&index, repository) != 0 ||
        LAZY(git_diff_tree_to_index)(&staged, repository, tree, index, &options) != 0 ||
        LAZY(git_diff_index_to_workdir)(&unstaged, repository, index, &options) != 0)
        return checkout_fail(error);
    add_paths(checkout->arena, staged, index, paths);
    add_paths(checkout->arena, unstaged, index, paths);
    return true;
}

bool checkout_edits(const struct checkout *checkout, struct strings *paths, struct error *error)
{
    git_oid head;
    return checkout_resolve(checkout, "HEAD", &head, error) &&
           compare(checkout, &head, paths, error);
}

bool checkout_is_dirty(const struct checkout *checkout)
{
    struct strings paths = {0};
    return !checkout_edits(checkout, &paths, &(struct error){0}) || paths.count;
}

static bool find_fork(const struct checkout *checkout, const char *base, git_oid *fork,
                      struct error *error)
{
    if (LAZY(git_repository_is_shallow)(checkout->repository) == 1) {
        error_set(error, STATUS_USAGE,
                  "a shallow clone cannot tell what changed; run git fetch --unshallow, or give "
                  "actions/checkout fetch-depth: 0");
        error->cause = CHECKOUT_UNREADABLE;
        return false;
    }
    git_oid head, other;
    if (!checkout_resolve(checkout, base, &other, error) ||
        !checkout_resolve(checkout, "HEAD", &head, error))
        return false;
    if (LAZY(git_merge_base)(fork, checkout->repository, &head, &other) == 0)
        return true;
    if (LAZY(git_error_last)() && LAZY(git_error_last)()->klass != GIT_ERROR_MERGE)
        return checkout_fail(error);
    return error_set(error, STATUS_USAGE, "HEAD and '%.200s' have no commit in common", base);
}

bool checkout_changes(const struct checkout *checkout, const char *base, struct strings *paths,
                      struct error *error)
{
    git_oid fork;
    return find_fork(checkout, base, &fork, error) && compare(checkout, &fork, paths, error);
}

bool checkout_read_unchanged(const struct checkout *checkout, const char *base, const char *path,
                             struct buffer *contents)
{
    SCOPED_ARENA(scratch);
    SCOPED(object, file);
    git_oid fork;
    if (!find_fork(checkout, base, &fork, &(struct error){0}) ||
        LAZY(git_revparse_single)(
            &file, checkout->repository,
            arena_format(&scratch, "%s:%s", LAZY(git_oid_tostr_s)(&fork), path)) != 0 ||
        LAZY(git_object_type)(file) != GIT_OBJECT_BLOB)
        return false;
    buffer_add(contents, LAZY(git_blob_rawcontent)((git_blob *)file),
               LAZY(git_blob_rawsize)((git_blob *)file));
    return true;
}
