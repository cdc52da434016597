/* What the files of this folder share of libgit2. */
#pragma once

#include <git2.h>

#include "orchestrator/git/git.h"
#include "orchestrator/lazy/lazy.h"

/* Declares a libgit2 object that is freed when it goes out of scope. */
#define SCOPED(type, name) __attribute__((cleanup(release_##type))) git_##type *name = NULL
#define DEFINE_RELEASE(type)                                                                       \
    static inline void release_##type(git_##type **object)                                         \
    {                                                                                              \
        LAZY(git_##type##_free)(*object);                                                          \
    }

DEFINE_RELEASE(object)
DEFINE_RELEASE(commit)
DEFINE_RELEASE(tree)
DEFINE_RELEASE(index)
DEFINE_RELEASE(diff)
DEFINE_RELEASE(reference)
DEFINE_RELEASE(remote)
DEFINE_RELEASE(revwalk)

/* libgit2's last failure, as CHECKOUT_UNREADABLE. */
bool checkout_fail(struct error *error);

/* The commit that `revision` names. That it names none is a usage error. */
bool checkout_resolve(const struct checkout *checkout, const char *revision, git_oid *id,
                      struct error *error);
