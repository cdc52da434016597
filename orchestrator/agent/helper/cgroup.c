#include "orchestrator/agent/helper/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum { LIST_SIZE_LIMIT = 1 << 20, REMOVE_TIMEOUT = 5 };

static struct strings read_lines(struct arena *arena, const char *path)
{
    SCOPED_BUFFER(text);
    struct error error;
    file_read(path, LIST_SIZE_LIMIT, &text, &error);
    return text_split(arena, buffer_text(&text), "\n");
}

static bool write_control(const char *folder, const char *name, const char *text)
{
    SCOPED_ARENA(scratch);
    SCOPED_DESCRIPTOR(file) = open(path_join(&scratch, folder, name), O_WRONLY | O_CLOEXEC);
    return file >= 0 && descriptor_write(file, text, strlen(text));
}

/* A container may see its host's tree, where the same path names another group. */
static bool holds_this_process(struct arena *arena, const char *folder)
{
    struct strings members = read_lines(arena, path_join(arena, folder, "cgroup.procs"));
    return text_index(arena_format(arena, "%d", getpid()), members.items) >= 0;
}

static bool can_make_subgroups(struct arena *arena, const char *folder)
{
    return file_exists(path_join(arena, folder, "cgroup.controllers")) &&
           access(folder, W_OK) == 0 &&
           access(path_join(arena, folder, "cgroup.procs"), W_OK) == 0 &&
           holds_this_process(arena, folder);
}

const char *cgroup_own(struct arena *arena)
{
    static const char *const mounts[] = {"/sys/fs/cgroup", "/sys/fs/cgroup/unified"};
    struct strings lines = read_lines(arena, "/proc/self/cgroup");
    array_each (line, &lines) {
        if (!text_starts_with(*line, "0::/"))
            continue;
        const char *path = text_equal(*line, "0::/") ? "" : *line + strlen("0::");
        for (size_t i = 0; i < COUNT_OF(mounts); i++) {
            const char *folder = arena_format(arena, "%s%s", mounts[i], path);
            if (can_make_subgroups(arena, folder))
                return folder;
        }
    }
    return NULL;
}

void cgroup_join(const char *folder)
{
    mkdir(folder, 0755);
    write_control(folder, "cgroup.procs", "0");
}

static void kill_members(const char *folder)
{
    if (write_control(folder, "cgroup.kill", "1"))
        return;
    /* Before Linux 5.14. */
    SCOPED_ARENA(scratch);
    struct strings members = read_lines(&scratch, path_join(&scratch, folder, "cgroup.procs"));
    array_each (member, &members) {
        pid_t process = (pid_t)strtol(*member, NULL, 10);
        if (process > 0)
            kill(process, SIGKILL);
    }
}

void cgroup_remove(const char *folder)
{
    double deadline = clock_now() + REMOVE_TIMEOUT;
    while (rmdir(folder) != 0 && errno == EBUSY && clock_now() < deadline) {
        kill_members(folder);
        poll(NULL, 0, 5);
    }
}
