#include "orchestrator/git/git.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/git/library.h"

bool checkout_fail(struct error *error)
{
    const git_error *last = LAZY(git_error_last)();
    error_set(error, STATUS_USAGE, "libgit2 " LIBGIT2_VERSION " cannot read this repository: %s",
              last ? last->message : "it gives no reason");
    error->cause = CHECKOUT_UNREADABLE;
    return false;
}

/* The nearest folder with a .git. libgit2 finds none where it cannot read what is in that. */
static const char *find_root(struct arena *arena, const char *folder)
{
    char real[PATH_MAX];
    return realpath(folder, real) ? path_find_above(arena, arena_string(arena, real), ".git")
                                  : NULL;
}

static uid_t owner_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_uid : geteuid();
}

bool checkout_open(struct arena *arena, const char *folder, struct checkout *checkout,
                   struct error *error)
{
    *checkout = (struct checkout){arena, find_root(arena, folder)};
    if (!checkout->root)
        return error_set(error, STATUS_USAGE, "%s is not in a git repository",
                         text_equal(folder, ".") ? "this folder" : folder);

    LAZY(git_libgit2_init)();

    /* Whoever owns the folder is trusted already. In a container job that is another user. */
    uid_t owner = owner_of(path_join(arena, checkout->root, ".git"));
    bool trusted = owner == geteuid() || owner == owner_of(folder);
#if LIBGIT2_VER_MAJOR > 1 || LIBGIT2_VER_MINOR >= 5
    LAZY(git_libgit2_opts)(GIT_OPT_SET_OWNER_VALIDATION, !trusted);
#endif
    if (LAZY(git_repository_open)(&checkout->repository, checkout->root) != 0) {
        const char *distrust = "it is another user's, and git's safe.directory does not name it";
        if (!trusted)
            LAZY(git_error_set_str)(GIT_ERROR_CONFIG, distrust);
        return checkout_fail(error);
    }
    return !LAZY(git_repository_is_bare)(checkout->repository) ||
           error_set(error, STATUS_USAGE, "the git repository at %s has no files", checkout->root);
}

void checkout_close(struct checkout *checkout)
{
    if (!checkout->root)
        return;
    LAZY(git_repository_free)(checkout->repository);
    LAZY(git_libgit2_shutdown)();
    *checkout = (struct checkout){0};
}

static bool resolve(const struct checkout *checkout, const char *revision, git_oid *id)
{
    SCOPED(object, named);
    SCOPED(object, commit);
    if (LAZY(git_revparse_single)(&named, checkout->repository, revision) != 0 ||
        LAZY(git_object_peel)(&commit, named, GIT_OBJECT_COMMIT) != 0)
        return false;
    *id = *LAZY(git_object_id)(commit);
    return true;
}

bool checkout_resolve(const struct checkout *checkout, const char *revision, git_oid *id,
                      struct error *error)
{
    return resolve(checkout, revision, id) ||
           error_set(error, STATUS_USAGE, "this repository has no branch, tag or commit '%.200s'",
                     revision);
}

const char *checkout_commit(const struct checkout *checkout, const char *revision)
{
    git_oid id;
    return resolve(checkout, revision, &id)
               ? arena_string(checkout->arena, LAZY(git_oid_tostr_s)(&id))
               : NULL;
}

/* What follows `prefix` in the name that a symbolic reference points to, or NULL. */
static const char *target_of(const struct checkout *checkout, const char *name, const char *prefix)
{
    SCOPED(reference, reference);
    if (LAZY(git_reference_lookup)(&reference, checkout->repository, name) != 0)
        return NULL;
    const char *target = LAZY(git_reference_symbolic_target)(reference);
    return target && text_starts_with(target, prefix)
               ? arena_string(checkout->arena, target + strlen(prefix))
               : NULL;
}

const char *checkout_branch(const struct checkout *checkout)
{
    return target_of(checkout, "HEAD", "refs/heads/");
}

const char *checkout_full_ref(const struct checkout *checkout, const char *name)
{
    SCOPED(reference, reference);
    return LAZY(git_reference_dwim)(&reference, checkout->repository, name) == 0
               ? arena_string(checkout->arena, LAZY(git_reference_name)(reference))
               : NULL;
}

struct remote remote_from_url(struct arena *arena, const char *url)
{
    struct remote remote = {.url = url};
    const char *scheme_end = strstr(url, "://");
    const char *start = scheme_end ? scheme_end + strlen("://") : url;
    /* Without a scheme it is scp's HOST:PATH, or else a path. */
    size_t length = strcspn(start, scheme_end ? "/" : ":/");
    if (!length || start[length] != (scheme_end ? '/' : ':'))
        return remote;

    char *authority = arena_copy(arena, start, length);
    char *host = strrchr(authority, '@') ? strrchr(authority, '@') + 1 : authority;
    if (!text_starts_with(url, "http"))
        host[strcspn(host, ":")] = '\0';
    struct strings parts = text_split(arena, start + length + 1, "/");
    if (parts.count < 2)
        return remote;
    char *repository =
        arena_format(arena, "%s/%s", parts.items[parts.count - 2], parts.items[parts.count - 1]);
    if (text_ends_with(repository, ".git"))
        repository[strlen(repository) - strlen(".git")] = '\0';
    return (struct remote){.url = url, .host = host, .repository = repository};
}

static const char *name_remote(const struct checkout *checkout)
{
    struct arena *arena = checkout->arena;
    const char *branch = checkout_branch(checkout);
    const char *name = "origin";
    git_buf followed = {0};
    git_strarray all = {0};
    if (branch &&
        LAZY(git_branch_upstream_remote)(&followed, checkout->repository,
                                         arena_format(arena, "refs/heads/%s", branch)) == 0 &&
        !text_equal(followed.ptr, "."))
        name = arena_string(arena, followed.ptr);
    else if (LAZY(git_remote_list)(&all, checkout->repository) == 0 && all.count == 1)
        name = arena_string(arena, all.strings[0]);
    LAZY(git_buf_dispose)(&followed);
    LAZY(git_strarray_dispose)(&all);
    return name;
}

bool checkout_remote(const struct checkout *checkout, struct remote *remote)
{
    struct arena *arena = checkout->arena;
    const char *name = name_remote(checkout);
    SCOPED(remote, found);
    if (LAZY(git_remote_lookup)(&found, checkout->repository, name) != 0 ||
        !LAZY(git_remote_url)(found))
        return false;
    const char *prefix = arena_format(arena, "refs/remotes/%s/", name);
    *remote = remote_from_url(arena, arena_string(arena, LAZY(git_remote_url)(found)));
    remote->name = name;
    remote->default_branch = target_of(checkout, arena_format(arena, "%sHEAD", prefix), prefix);
    return true;
}

bool checkout_is_pushed(const struct checkout *checkout, const struct remote *remote,
                        const char *commit)
{
    git_oid id;
    SCOPED(revwalk, unpushed);
    const char *branches = arena_format(checkout->arena, "refs/remotes/%s/*", remote->name);
    if (!resolve(checkout, commit, &id) ||
        LAZY(git_revwalk_new)(&unpushed, checkout->repository) != 0)
        return false;
    /* A shallow clone's history cannot be walked, but its branches' tips can be compared. */
    const char *branch = checkout_branch(checkout);
    git_oid tip;
    if (branch &&
        resolve(checkout, arena_format(checkout->arena, "refs/remotes/%s/%s", remote->name, branch),
                &tip) &&
        LAZY(git_oid_equal)(&id, &tip))
        return true;
    return LAZY(git_revwalk_push)(unpushed, &id) == 0 &&
           LAZY(git_revwalk_hide_glob)(unpushed, branches) == 0 &&
           LAZY(git_revwalk_next)(&id, unpushed) == GIT_ITEROVER;
}

const char *checkout_path_from(const struct checkout *checkout, const char *folder,
                               const char *path)
{
    char real[PATH_MAX];
    if (!realpath(folder, real) || !text_starts_with(real, checkout->root))
        return path;
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(way_up);
    struct strings parts = text_split(&scratch, real + strlen(checkout->root), "/");
    array_each (part, &parts) {
        if (!way_up.length && text_starts_with(path, *part) && path[strlen(*part)] == '/')
            path += strlen(*part) + strlen("/");
        else
            buffer_add_text(&way_up, "../");
    }
    return arena_format(checkout->arena, "%s%s", buffer_text(&way_up), path);
}
