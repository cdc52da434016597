#include "orchestrator/agent/state/account.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

bool account_by_name(struct arena *arena, const char *name, struct account *account,
                     struct error *error)
{
    const struct passwd *entry = getpwnam(name);
    if (!entry)
        return error_set(error, STATUS_USAGE, "--user: this machine has no user '%s'", name);
    *account = (struct account){arena_string(arena, name), entry->pw_uid, entry->pw_gid};
    return true;
}

struct account account_by_id(struct arena *arena, uid_t user, gid_t group)
{
    const struct passwd *entry = getpwuid(user);
    if (!entry)
        return (struct account){arena_format(arena, "%u", user), user, group};
    return (struct account){arena_string(arena, entry->pw_name), user, entry->pw_gid};
}

bool account_become(const struct account *account, struct error *error)
{
    return account->user == geteuid() ||
           (initgroups(account->name, account->group) == 0 &&
            setgid(account->primary_group ?: account->group) == 0 && setuid(account->user) == 0) ||
           error_system(error, "cannot become the user %s", account->name);
}
