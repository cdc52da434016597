/* The users that jobs run as. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct account {
    const char *name;
    uid_t user;
    gid_t group;
    gid_t primary_group; /* if not 0, `group` is only a supplementary group */
};

bool account_by_name(struct arena *arena, const char *name, struct account *account,
                     struct error *error);

/* A user with no entry in the password database is named by its number. */
struct account account_by_id(struct arena *arena, uid_t user, gid_t group);

/* Drops this process's privileges for good, unless it already runs as that user. */
bool account_become(const struct account *account, struct error *error);
