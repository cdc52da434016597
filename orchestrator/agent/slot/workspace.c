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

bool workplace_make(struct slot *slot, struct error *error)
{
    const struct post *post = &slot->post;
    const char *cgroup = post->cgroup ? post->cgroup : "";
    if (!text_equal(slot->record.cgroup, cgroup)) {
        RECORD_SET(slot->record.cgroup, cgroup);
        slot_save(slot);
    }
    if (!separation_enforce(slot->agent, slot->plan, error))
        return false;
    return (mkdir(post->folder, S_IRWXU) == 0 &&
            (post->account.user == geteuid() ||
             chown(post->folder, post->account.user, post->account.group) == 0)) ||
           error_system(error, "cannot make the folder %s", post->folder);
}

/*
 * The name is new each time, as anybody can take one in /tmp that is known. The link is not the
 * path's last part, where find, tar and du would not follow it.
 */
const char *workplace_link_temporary(struct arena *arena, struct slot *slot)
{
    char *link = slot->record.short_path;
    snprintf(link, sizeof slot->record.short_path, SHORT_PATH_START "%08x", (unsigned)os_random());
    if (slot_save(slot) && symlink(slot->post.folder, link) == 0)
        return path_join(arena, link, "tmp");
    *link = '\0';
    return NULL;
}

void workplace_renew_link(const struct slot *slot)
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
    struct os_processes ended = descendants_end(&scratch, NULL);
    if (ended.count)
        agent_log(slot->agent, slot->plan->number, STYLE_PLAIN, "ended what was left running: %s",
                  names_of(&scratch, &ended));
    /* The record's, which an earlier agent may have made elsewhere; and only ever a slot's. */
    const char *cgroup = slot->record.cgroup;
    if (text_ends_with(
            cgroup, arena_format(&scratch, "/gridci-%s-%d", slot->layout->id, slot->plan->number)))
        cgroup_remove(cgroup);
}

/* Files that a container wrote as root are not the agent's to delete, nor the next job's to see. */
static void set_aside(struct slot *slot)
{
    SCOPED_ARENA(scratch);
    const char *folder = slot->post.folder;
    const char *aside = arena_format(&scratch, "%s-left-%08x", folder, (unsigned)os_random());
    if (rename(folder, aside) != 0 || chown(aside, geteuid(), getegid()) != 0 ||
        chmod(aside, S_IRWXU) != 0)
        agent_log(slot->agent, slot->plan->number, STYLE_RED, "cannot set %s aside: %s", folder,
                  strerror(errno));
    else
        agent_log(slot->agent, slot->plan->number, STYLE_YELLOW,
                  "warning: the job's user cannot remove all that it left; remove %s yourself",
                  aside);
}

static void clear_folder(struct slot *slot)
{
    const char *folder = slot->post.folder;
    if (rmdir(folder) == 0 || errno == ENOENT)
        return;
    SCOPED_ARENA(scratch);
    struct post post = {.account = slot->post.account,
                        .environment = variables_plain(&scratch),
                        .lock = slot->post.lock};
    struct helper helper = {.arena = &scratch};
    struct error error;
    bool started =
        helper_start(&helper, &slot->loop, &post, helper_task_clear(&scratch, folder), &error);
    while (helper.child.running) /* whatever signals come */
        loop_step(&slot->loop);
    if (!started || !helper_finish(&helper, &error))
        agent_log(slot->agent, slot->plan->number, STYLE_RED, "cannot clear %s: %s", folder,
                  error.message);
    if (rmdir(folder) != 0 && errno != ENOENT)
        set_aside(slot);
}

void workplace_remove(struct slot *slot)
{
    end_processes(slot);
    clear_folder(slot);
    if (text_starts_with(slot->record.short_path, SHORT_PATH_START))
        unlink(slot->record.short_path);
    *slot->record.short_path = '\0';
}
