/* The users that jobs run as. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct account {
    const char *name;
    uid_t user;
    gid_t group;
    gid_t own_group; /* or 0; its processes have this one, and `group` only as a further one */
};

bool account_named(struct arena *arena, const char *name, struct account *account,
                   struct error *error);

/* One that the system has no name for is known by its number. */
struct account account_numbered(struct arena *arena, uid_t user, gid_t group);

/* Gives up this process's privileges for good, unless the account is its own already. */
bool account_become(const struct account *account, struct error *error);
