#include "orchestrator/agent/state/isolation.h"

#include <grp.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "orchestrator/agent/state/record.h"

/* Neither useradd nor systemd gives these out, and a container with 65,536 ids has them. */
enum { FIRST_GROUP = 60706, GROUP_COUNT = 478 };

static bool shares_user(const struct layout *layout, const struct slot_plan *plan)
{
    array_each (other, &layout->slots)
        if (other != plan && other->account.user == plan->account.user)
            return true;
    return false;
}

/* The next unnamed group, or 0. The layout's id gives two agents on a machine different ones. */
static gid_t next_group(const struct layout *layout, unsigned *tried)
{
    while (*tried < GROUP_COUNT) {
        gid_t group = FIRST_GROUP + (strtoul(layout->id, NULL, 16) + (*tried)++) % GROUP_COUNT;
        if (!getgrgid(group))
            return group;
    }
    return 0;
}

/* Returns advice for the operator if the group cannot be assigned, or NULL. */
static const char *assign_group(const struct agent *agent, struct slot_plan *plan, gid_t group)
{
    SCOPED_ARENA(scratch);
    const char *folder = record_path(&scratch, agent->state_dir, plan->number, "");
    struct error error;
    if (plan->account.user == geteuid())
        return "run the agent as root, with --user";
    if (!group || !file_make_folders(folder, &error) || chown(folder, (uid_t)-1, group) != 0)
        return "no group of its own can be made for each, so give --user once for each slot";
    plan->account.primary_group = group;
    return NULL;
}

void isolation_assign_groups(const struct agent *agent, struct layout *layout)
{
    unsigned tried = 0;
    const char *problem = NULL;
    array_each (plan, &layout->slots)
        if (shares_user(layout, plan))
            problem = assign_group(agent, plan, next_group(layout, &tried)) ?: problem;
    if (problem)
        agent_log(agent, -1, STYLE_YELLOW,
                  "warning: one slot's job can read another's folder and its runner's "
                  "credentials; %s",
                  problem);
    else if (tried)
        agent_log(agent, -1, STYLE_PLAIN,
                  "slots that share a user are kept apart by a primary group with no name; if jobs "
                  "need the user's own, as for rootless containers or id -gn, give --user once for "
                  "each slot");
}

/* The folder stays readable, because GitHub's runner lists every folder above its own. */
bool isolation_enforce(const struct agent *agent, const struct slot_plan *plan, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *folder = record_path(&scratch, agent->state_dir, plan->number, "");
    return chmod(folder, plan->account.primary_group ? 0750 : 0755) == 0 ||
           error_system(error, "cannot set the mode of %s", folder);
}
