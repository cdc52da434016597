/* Commits, and how they descend from one another. */
#include "orchestrator/git/library.h"

static bool add_commit(const struct checkout *checkout, const git_oid *id, struct commits *commits)
{
    struct arena *arena = checkout->arena;
    SCOPED(commit, commit);
    if (LAZY(git_commit_lookup)(&commit, checkout->repository, id) != 0)
        return false;
    const char *subject = LAZY(git_commit_summary)(commit);
    struct strings parents = {0};
    for (unsigned i = 0; i < LAZY(git_commit_parentcount)(commit); i++)
        array_push(
            arena, &parents,
            arena_string(arena, LAZY(git_oid_tostr_s)(LAZY(git_commit_parent_id)(commit, i))));
    array_push(arena, commits,
               {arena_string(arena, LAZY(git_oid_tostr_s)(id)),
                arena_string(arena, subject ? subject : ""),
                arena_string(arena, LAZY(git_commit_author)(commit)->name), parents});
    return true;
}

bool checkout_show(const struct checkout *checkout, const char *revision, struct commits *commits,
                   struct error *error)
{
    git_oid id;
    return checkout_resolve(checkout, revision, &id, error) &&
           (add_commit(checkout, &id, commits) || checkout_fail(error));
}

const char *checkout_merge_base(const struct checkout *checkout, const char *one, const char *other,
                                struct error *error)
{
    git_oid first, second, base;
    if (!checkout_resolve(checkout, one, &first, error) ||
        !checkout_resolve(checkout, other, &second, error))
        return NULL;
    if (LAZY(git_merge_base)(&base, checkout->repository, &first, &second) == 0)
        return arena_string(checkout->arena, LAZY(git_oid_tostr_s)(&base));
    error_set(error, STATUS_USAGE, "%.200s and %.200s have no commit in common", one, other);
    return NULL;
}

bool checkout_log(const struct checkout *checkout, const char *from, const char *to, size_t limit,
                  struct commits *commits, size_t *total, struct error *error)
{
    git_oid older, id;
    if (!checkout_resolve(checkout, from, &older, error) ||
        !checkout_resolve(checkout, to, &id, error))
        return false;
    SCOPED(revwalk, walk);
    bool walking = LAZY(git_revwalk_new)(&walk, checkout->repository) == 0 &&
                   LAZY(git_revwalk_sorting)(walk, GIT_SORT_TOPOLOGICAL | GIT_SORT_TIME) == 0 &&
                   LAZY(git_revwalk_push)(walk, &id) == 0 &&
                   LAZY(git_revwalk_hide)(walk, &older) == 0;
    int status = 0;
    for (*total = 0; walking && (status = LAZY(git_revwalk_next)(&id, walk)) == 0; ++*total)
        walking = *total >= limit || add_commit(checkout, &id, commits);
    return status == GIT_ITEROVER || checkout_fail(error);
}

bool checkout_is_shallow(const struct checkout *checkout)
{
    return LAZY(git_repository_is_shallow)(checkout->repository) == 1;
}
