#include "orchestrator/agent/slot/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process/descendants.h"
#include "base/text.h"
#include "orchestrator/agent/helper/cgroup.h"
#include "orchestrator/agent/state/isolation.h"
#include "orchestrator/agent/state/variables.h"

#define SHORT_PATH_START "/tmp/job-"

bool workspace_make(struct slot *slot, struct error *error)
{
    const struct job_context *context = &slot->context;
    const char *cgroup = context->cgroup ? context->cgroup : "";
    if (!text_equal(slot->record.cgroup, cgroup)) {
        RECORD_SET(slot->record.cgroup, cgroup);
        slot_save(slot);
    }
    if (!isolation_enforce(slot->agent, slot->plan, error))
        return false;
    return (mkdir(context->folder, S_IRWXU) == 0 &&
            (context->account.user == geteuid() ||
             chown(context->folder, context->account.user, context->account.group) == 0)) ||
           error_system(error, "cannot make the folder %s", context->folder);
}

/*
 * The name is random, because anybody could take a known one in /tmp. The link is not the last part
 * of the path, where find, tar and du would not follow it.
 */
const char *workspace_link_temporary(struct arena *arena, struct slot *slot)
{
    char *link = slot->record.short_path;
    snprintf(link, sizeof slot->record.short_path, SHORT_PATH_START "%08x", (unsigned)os_random());
    if (slot_save(slot) && symlink(slot->context.folder, link) == 0)
        return path_join(arena, link, "tmp");
    *link = '\0';
    return NULL;
}

void workspace_renew_link(const struct slot *slot)
{
    if (*slot->record.short_path)
        utimensat(AT_FDCWD, slot->record.short_path, NULL, AT_SYMLINK_NOFOLLOW);
}

static const char *names_of(struct arena *arena, const struct os_processes *processes)
{
    enum { MOST_NAMED = 8 };
    SCOPED_BUFFER(names);
    for (size_t i = 0; i < processes->count && i <= MOST_NAMED; i++)
        buffer_join(&names, ", ", i < MOST_NAMED ? processes->items[i].name : "...");
    return buffer_keep(&names, arena);
}

static void end_processes(struct slot *slot)
{
    SCOPED_ARENA(scratch);
    struct os_processes ended = descendants_kill(&scratch, NULL);
    if (ended.count)
        slot_log(slot, STYLE_PLAIN, "ended what was left running: %s", names_of(&scratch, &ended));
    /*
     * Use the recorded path, as an earlier agent may have had another cgroup. Check that it is this
     * slot's.
     */
    const char *cgroup = slot->record.cgroup;
    if (text_ends_with(
            cgroup, arena_format(&scratch, "/gridci-%s-%d", slot->layout->id, slot->plan->number)))
        cgroup_remove(cgroup);
}

/* Files that a container wrote as root are hidden from the next job, but not deleted. */
static void set_aside(struct slot *slot)
{
    SCOPED_ARENA(scratch);
    const char *folder = slot->context.folder;
    const char *aside = arena_format(&scratch, "%s-left-%08x", folder, (unsigned)os_random());
    if (rename(folder, aside) != 0 || chown(aside, geteuid(), getegid()) != 0 ||
        chmod(aside, S_IRWXU) != 0)
        slot_log(slot, STYLE_RED, "cannot set %s aside: %s", folder, strerror(errno));
    else
        slot_log(slot, STYLE_YELLOW,
                 "warning: the job's user cannot remove all that it left; remove %s yourself",
                 aside);
}

static void clear_folder(struct slot *slot)
{
    const char *folder = slot->context.folder;
    if (rmdir(folder) == 0 || errno == ENOENT)
        return;
    SCOPED_ARENA(scratch);
    struct job_context context = {.account = slot->context.account,
                                  .environment = variables_allowed(&scratch),
                                  .lock = slot->context.lock};
    struct helper helper = {.arena = &scratch};
    struct error error;
    bool started =
        helper_start(&helper, &slot->loop, &context, helper_task_clear(&scratch, folder), &error);
    while (helper.child.running) /* even after a stop signal */
        loop_step(&slot->loop);
    if (!started || !helper_finish(&helper, &error))
        slot_log(slot, STYLE_RED, "cannot clear %s: %s", folder, error.message);
    if (rmdir(folder) != 0 && errno != ENOENT)
        set_aside(slot);
}

void workspace_remove(struct slot *slot)
{
    end_processes(slot);
    clear_folder(slot);
    if (text_starts_with(slot->record.short_path, SHORT_PATH_START))
        unlink(slot->record.short_path);
    *slot->record.short_path = '\0';
}
