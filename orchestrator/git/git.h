/* What the repository around a folder says, through libgit2. Nothing here uses the network. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

struct checkout {
    struct arena *arena; /* owns all that the functions here return */
    const char *root;    /* absolute, and without links */
    struct git_repository *repository;
};

/* Declares a checkout that is closed when it goes out of scope, whether or not it was opened. */
#define SCOPED_CHECKOUT(name) __attribute__((cleanup(checkout_close))) struct checkout name = {0}

/* The `cause` of an error where there is a repository, but it cannot answer. */
enum { CHECKOUT_UNREADABLE = 1 };

/*
 * Opens the repository that holds `folder`. That there is none is a usage error. Of one that is
 * CHECKOUT_UNREADABLE, only `root` is known.
 */
bool checkout_open(struct arena *arena, const char *folder, struct checkout *checkout,
                   struct error *error);
void checkout_close(struct checkout *checkout);

/* The full id of a revision such as "HEAD", "main~2" or "1a2b3c4"; NULL if there is none. */
const char *checkout_commit(const struct checkout *checkout, const char *revision);

/* The branch that is checked out, as "main"; NULL if HEAD is detached. */
const char *checkout_branch(const struct checkout *checkout);

/* The full name of a branch or tag, as "refs/tags/v1"; NULL if there is none. */
const char *checkout_full_ref(const struct checkout *checkout, const char *name);

struct remote {
    const char *name, *url;
    const char *host;       /* with its port if the URL is HTTP and gives one; NULL for a path */
    const char *repository; /* OWNER/NAME; NULL without a host */
    const char *default_branch; /* or NULL, if the clone did not record it */
};

/* The remote that the branch follows, or else origin, or else the only one. False if none. */
bool checkout_remote(const struct checkout *checkout, struct remote *remote);

/* Fills in `url`, `host` and `repository` from any of git's forms of URL. */
struct remote remote_from_url(struct arena *arena, const char *url);

/* Whether a branch of that remote held the commit when it was last fetched or pushed. */
bool checkout_is_pushed(const struct checkout *checkout, const struct remote *remote,
                        const char *commit);

/*
 * Adds the files, from the root, in which the working tree or the index differs from the merge base
 * of HEAD and `base`. Untracked files count, a renamed one is there under both names, and one may
 * be there twice. A submodule's path ends in a slash.
 */
bool checkout_changes(const struct checkout *checkout, const char *base, struct strings *paths,
                      struct error *error);

/* Adds what one of those files held at that merge base. False if it was not there. */
bool checkout_read_unchanged(const struct checkout *checkout, const char *base, const char *path,
                             struct buffer *contents);

/* The changes against HEAD itself, which need no history. */
bool checkout_edits(const struct checkout *checkout, struct strings *paths, struct error *error);

/* Whether there are such edits, or that cannot be told. */
bool checkout_is_dirty(const struct checkout *checkout);

/* A `path` from the root, spelled from a folder within the checkout. */
const char *checkout_path_from(const struct checkout *checkout, const char *folder,
                               const char *path);

struct commit {
    const char *id, *subject, *author;
    struct strings parents;
};
struct commits ARRAY_OF(struct commit);

/* Whether it lacks the older commits. libgit2 may then be unable to follow even the newer. */
bool checkout_is_shallow(const struct checkout *checkout);

/* Adds the commit that `revision` names. That it names none is a usage error. */
bool checkout_show(const struct checkout *checkout, const char *revision, struct commits *commits,
                   struct error *error);

/* The newest commit that both have in their history. That there is none is a usage error. */
const char *checkout_merge_base(const struct checkout *checkout, const char *one, const char *other,
                                struct error *error);

/* Adds at most `limit` of the commits that `git log from..to` lists, and counts them all. */
bool checkout_log(const struct checkout *checkout, const char *from, const char *to, size_t limit,
                  struct commits *commits, size_t *total, struct error *error);
