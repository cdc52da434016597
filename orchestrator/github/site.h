/* Which server and repository to talk to, and with which token, found as gh finds them. */
#pragma once

#include "base/process/loop.h"

struct github_site {
    const char *api;        /* such as "https://api.github.com", with no slash at its end */
    const char *host;       /* such as "github.com" */
    const char *repository; /* "OWNER/NAME", safe in a URL; NULL if nothing names one */
    bool named;             /* the user chose the host, and not merely a git remote */
    const char *unreadable; /* why the git remote could not be looked up, or NULL */
};

/*
 * The repository is the first of: `option` ("[HOST/]OWNER/NAME" or a URL), GH_REPO, the git remote
 * of `folder`, and GITHUB_REPOSITORY; both arguments may be NULL. The server is GITHUB_API_URL, or
 * else that repository's host, GH_HOST or github.com.
 */
bool github_find_site(struct arena *arena, const char *option, const char *folder,
                      struct github_site *site, struct error *error);

bool github_is_gitea(const struct github_site *site);

/* For commands that need a repository: says how to name one if there is none. */
bool github_require_repository(const struct github_site *site, struct error *error);

/* From gh's variables or its login. `*source` says which, for messages. */
const char *github_find_token(struct arena *arena, struct loop *loop,
                              const struct github_site *site, const char **source,
                              struct error *error);
