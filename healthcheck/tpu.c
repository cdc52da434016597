/* Whether a TPU could be opened, found out without opening it. */
#include <errno.h>
#include <unistd.h>

#include "base/os.h"
#include "base/text.h"
#include "device/sysfs.h"
#include "device/tpu/backend.h"
#include "healthcheck/vendor.h"

enum { WAIT_SECONDS = 3 };

/* Such as "python3 (1234)"; NULL if none of the processes that can be looked into has it open. */
static const char *find_holder(struct arena *arena, const char *node, size_t *hidden)
{
    SCOPED_ARENA(scratch);
    struct os_processes processes = os_list_processes(&scratch);
    *hidden = 0;
    array_each (process, &processes) {
        const char *folder = arena_format(&scratch, "/proc/%d/fd", process->id);
        struct strings descriptors = sysfs_list(&scratch, folder);
        /* The kernel's own threads, which descend from process 2, hold nothing. */
        *hidden += !descriptors.count && !process->ended && process->id != 2 &&
                   process->parent != 2 && access(folder, R_OK) != 0 && errno == EACCES;
        array_each (descriptor, &descriptors) {
            const char *target = sysfs_link(&scratch, folder, *descriptor);
            if (target && text_equal(target, node))
                return arena_format(arena, "%s (%d)", process->name, process->id);
        }
    }
    return NULL;
}

static void check_holders(struct device_check *checker, const char *node)
{
    size_t hidden;
    const char *holder;
    do
        holder = find_holder(checker->arena, node, &hidden);
    while (holder && device_check_wait(checker, WAIT_SECONDS));

    if (holder)
        device_check_report(checker, CHECK_FAIL, "end it: only one process can have a chip",
                            "%s holds %s", holder, node);
    else if (hidden)
        device_check_report(
            checker, CHECK_NOT_CHECKED, "run the check as root to see into every process",
            "none of this user's processes holds %s, but %zu are other users'", node, hidden);
    else
        device_check_pass(checker, "no process that can be seen from here holds %s", node);
}

static void before(struct device_check *checker)
{
    const char *node = tpu_node(checker->arena, checker->device->bus);
    if (device_check_begin(checker, "node")) {
        if (!node)
            device_check_report(checker, CHECK_FAIL, "load its driver, or make the TPU VM again",
                                "no driver has given %s a device node", checker->device->bus);
        else if (access(node, R_OK | W_OK) != 0)
            device_check_report(checker, CHECK_FAIL,
                                "let this user open it; a container needs --privileged", "%s: %s",
                                node, strerror(errno));
        else
            device_check_pass(checker, "%s can be opened", node);
    }
    if (node && !checker->tests_running && device_check_begin(checker, "holders"))
        check_holders(checker, node);
}

const struct vendor tpu_vendor = {.before = before};
