#include "healthcheck/disk_space.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>

#include "base/glob.h"
#include "base/path.h"
#include "device/sysfs.h"

static double left_in(const char *folder, enum space_unit unit)
{
    SCOPED_ARENA(scratch);
    struct statvfs disk;
    while (statvfs(folder, &disk) != 0) {
        if (errno != ENOENT || strlen(folder) <= 1)
            return INFINITY;
        folder = path_folder(&scratch, folder);
    }
    if (disk.f_flag & ST_RDONLY)
        return INFINITY;
    if (unit == SPACE_INODES)
        return disk.f_files ? (double)disk.f_favail : INFINITY;
    return disk.f_blocks ? (double)disk.f_bavail * (double)disk.f_frsize : INFINITY;
}

struct space space_least(const struct strings *folders, enum space_unit unit)
{
    struct space least = {NULL, INFINITY};
    array_each (folder, folders) {
        double left = left_in(*folder, unit);
        if (left < least.left)
            least = (struct space){*folder, left};
    }
    return least;
}

bool space_was_used(const char *folder, double seconds)
{
    /* Both times are cut to whole seconds, and an attempt is judged a moment after its end. */
    struct stat status;
    return stat(folder, &status) == 0 && difftime(time(NULL), status.st_mtime) <= ceil(seconds) + 1;
}

/* A variable that turns a cache off often names /dev/null, and a container's /dev is small. */
static bool is_device(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISCHR(status.st_mode);
}

static bool names_a_cache(const char *entry)
{
    static const char *patterns[] = {"*CACHE*", "HF_HOME", "TORCH_HOME", "TRITON_HOME",
                                     "TORCH_EXTENSIONS_DIR"};
    SCOPED_ARENA(scratch);
    return glob_match_any(&(struct strings){patterns, COUNT_OF(patterns)},
                          arena_copy(&scratch, entry, strcspn(entry, "=")));
}

struct strings space_cache_folders(struct arena *arena, const struct environment *environment)
{
    struct strings folders = {0};
    const char *home = environment_get(environment, "HOME");
    if (home && *home == '/' && !is_device(home)) {
        const char *cache = path_join(arena, home, ".cache");
        struct strings names = sysfs_list(arena, cache);
        array_push(arena, &folders, home);
        array_push(arena, &folders, cache);
        array_each (name, &names)
            array_push(arena, &folders, path_join(arena, cache, *name));
    }
    array_each (entry, &environment->entries) {
        const char *equals = strchr(*entry, '=');
        if (equals && equals[1] == '/' && names_a_cache(*entry) && !is_device(equals + 1))
            array_push(arena, &folders, equals + 1);
    }
    return folders;
}
