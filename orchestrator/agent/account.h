/* The users that jobs run as, and the variables that they start with. */
#pragma once

#include <sys/types.h>

#include "base/environment.h"

struct account {
    const char *name;
    uid_t user;
    gid_t group;
};

bool account_named(struct arena *arena, const char *name, struct account *account,
                   struct error *error);

/* One that the system has no name for is known by its number. */
struct account account_numbered(struct arena *arena, uid_t user, gid_t group);

/* The owner of a file; this process's user if there is no such file. */
struct account account_owning(struct arena *arena, const char *path);

/* Gives up this process's privileges for good, unless the account is its own already. */
bool account_become(const struct account *account, struct error *error);

/* The few of this process's variables that a job needs: paths, locale, proxies, visible devices. */
struct environment account_plain_environment(struct arena *arena);

/* Whether a variable, as NAME or NAME=value, hides some of the machine's devices. */
bool account_is_visibility_variable(const char *entry);

/* The lines of a small file that a person may have saved, such as .env; none if it is absent. */
bool account_read_lines(struct arena *arena, const char *path, struct strings *lines,
                        struct error *error);

/* Adds what the runner's .path and .env files set, as the runner itself would. */
bool account_add_runner_variables(struct arena *arena, struct environment *environment,
                                  const char *runner_dir, struct error *error);
