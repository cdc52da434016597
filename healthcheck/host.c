#include "healthcheck/host.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "healthcheck/disk_space.h"

/* A check fails below what any run needs, and warns below what an install usually does. */
struct limits {
    double fail, warn;
};
static const struct limits disk_limits = {0x1p26, 0x1p30};
static const struct limits inode_limits = {100, 10000};
static const struct limits memory_limits = {0x1p26, 0x1p29};

/* Docker's 64 MiB is enough for one device, but not for NCCL between several. */
#define SHARED_MEMORY_FOR_ONE 0x1p20
#define SHARED_MEMORY_FOR_SEVERAL 0x1p28

static enum check_status status_of(double left, struct limits limits)
{
    if (left < limits.fail)
        return CHECK_FAIL;
    return left < limits.warn ? CHECK_WARN : CHECK_PASS;
}

/* If no folder's file system reports its free space, says so and returns false. */
static bool find_space(struct device_check *checker, const struct strings *folders,
                       enum space_unit unit, struct space *space)
{
    *space = space_least(folders, unit);
    if (!space->folder)
        device_check_report(checker, CHECK_NOT_CHECKED, "nothing; some file systems keep no count",
                            "the file system does not say");
    return space->folder != NULL;
}

static void check_disk(struct device_check *checker, const struct strings *folders)
{
    struct space space;
    if (find_space(checker, folders, SPACE_BYTES, &space))
        device_check_report(checker, status_of(space.left, disk_limits),
                            "remove old work folders, caches and container images", "%s free in %s",
                            device_check_size(checker, space.left), space.folder);
}

static void check_inodes(struct device_check *checker, const struct strings *folders)
{
    struct space space;
    if (find_space(checker, folders, SPACE_INODES, &space))
        device_check_report(checker, status_of(space.left, inode_limits),
                            "remove folders of many small files, such as compilers' caches",
                            "%.0f free in %s", space.left, space.folder);
}

/* This only warns, as the tests may write nothing there. */
static void check_caches(struct device_check *checker)
{
    const char *advice = "remove old caches; a test that cannot write there is the machine's fault";
    struct environment environment = environment_inherited(checker->arena);
    struct strings folders = space_cache_folders(checker->arena, &environment);
    struct space space = space_least(&folders, SPACE_INODES);
    if (space.left < inode_limits.fail)
        device_check_report(checker, CHECK_WARN, advice, "%.0f inodes free in %s", space.left,
                            space.folder);
    else if (find_space(checker, &folders, SPACE_BYTES, &space))
        device_check_report(checker, space.left < disk_limits.warn ? CHECK_WARN : CHECK_PASS,
                            advice, "%s free in %s", device_check_size(checker, space.left),
                            space.folder);
}

static void check_shared_memory(struct device_check *checker)
{
    const char *folder = SHARED_MEMORY_FOLDER;
    struct space space = space_least(&(struct strings){&folder, 1}, SPACE_BYTES);
    struct limits limits = {0, checker->needed > 1 ? SHARED_MEMORY_FOR_SEVERAL
                                                   : SHARED_MEMORY_FOR_ONE};
    if (!file_exists(folder))
        device_check_report(checker, CHECK_NOT_CHECKED, "on Linux, mount a tmpfs there",
                            "there is no %s", folder);
    else if (!space.folder)
        device_check_pass(checker, "%s has no limit", folder);
    else
        device_check_report(checker, status_of(space.left, limits),
                            "empty it, or give the container --shm-size=1g or --ipc=host",
                            "%s free in %s", device_check_size(checker, space.left), folder);
}

static void check_memory(struct device_check *checker)
{
    uint64_t left;
    if (os_memory_available(&left))
        device_check_report(checker, status_of((double)left, memory_limits),
                            "end what earlier jobs left running, or raise the container's limit",
                            "%s available", device_check_size(checker, (double)left));
    else
        device_check_report(checker, CHECK_NOT_CHECKED, "on Linux, mount /proc",
                            "the system does not say");
}

void host_check(struct device_check *checker)
{
    const char *temporary = getenv("TMPDIR");
    const char *written[] = {path_absolute(checker->arena, "."),
                             temporary && *temporary ? temporary : "/tmp"};
    const struct strings folders = {written, COUNT_OF(written)};
    if (device_check_begin(checker, "disk"))
        check_disk(checker, &folders);
    if (device_check_begin(checker, "inodes"))
        check_inodes(checker, &folders);
    if (device_check_begin(checker, "caches"))
        check_caches(checker);
    if (device_check_begin(checker, "shm"))
        check_shared_memory(checker);
    if (device_check_begin(checker, "host-memory"))
        check_memory(checker);
}
