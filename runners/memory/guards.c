#include "runners/memory/guards.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define DRIVER "libcuda.so.1"

/* Empty except on Linux. */
static const char library[] = {
#include "libguards.so.bytes"
};

static bool link_to(const char *target, const char *link, struct error *error)
{
    return symlink(target, link) == 0 || error_system(error, "cannot make %s", link);
}

bool guards_install_main(const char *const *arguments, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *folder = arguments[0];
    const char *path = path_join(&scratch, folder, DRIVER);
    Dl_info found;
    void *driver = dlopen(DRIVER, RTLD_LAZY);
    if (!driver || !dladdr(dlsym(driver, "cuInit"), &found))
        return error_set(error, STATUS_MACHINE, "the suite's environment has no " DRIVER);
    if (!dlsym(driver, "cuCtxGetId"))
        return error_set(error, STATUS_MACHINE, "they need a driver for CUDA 12 or later");
    if (strpbrk(folder, ":;"))
        return error_set(error, STATUS_MACHINE, "a search path cannot hold %s", folder);
    return link_to(path_absolute(&scratch, found.dli_fname),
                   path_join(&scratch, folder, GUARDS_DRIVER_LINK), error) &&
           link_to(DRIVER, path_join(&scratch, folder, "libcuda.so"), error) &&
           file_write(path, library, sizeof library - 1, error) &&
           (dlopen(path, RTLD_NOW) || error_set(error, STATUS_MACHINE, "%s", dlerror()));
}

void guards_set_variables(struct arena *arena, struct environment *environment,
                          const char *installed, const char *folder, enum guard_mode mode)
{
    environment_prepend(arena, environment, "LD_LIBRARY_PATH", installed);
    environment_set(arena, environment, GUARDS_MODE_VARIABLE, arena_format(arena, "%d", mode));
    environment_set(arena, environment, GUARDS_FOLDER_VARIABLE, folder);
}

static int open_report(const char *folder, int flags)
{
    SCOPED_ARENA(scratch);
    return open(path_join(&scratch, folder, GUARDS_REPORT_FILE), flags | O_CLOEXEC);
}

struct guard_report guards_read_report(const char *folder)
{
    struct guard_report report;
    SCOPED_DESCRIPTOR(file) = open_report(folder, O_RDONLY);
    if (file < 0 || read(file, &report, sizeof report) != sizeof report)
        return (struct guard_report){0};
    report.finding[GUARDS_TEXT_SIZE - 1] = report.clue[GUARDS_TEXT_SIZE - 1] = '\0';
    return report;
}

void guards_clear_finding(const char *folder)
{
    SCOPED_DESCRIPTOR(file) = open_report(folder, O_WRONLY);
    descriptor_write(file, &(int32_t){0}, sizeof(int32_t)); /* `finder` comes first */
}

const char *guards_describe_coverage(struct arena *arena, const struct guard_report *sums)
{
    static const char *const gaps[] = {
        [GAP_GRAPH] = "made in CUDA graphs",
        [GAP_TOO_MANY] = "made while too many small ones were in use",
        [GAP_NO_MEMORY] = "for which memory was too short",
        [GAP_OTHER_KIND] = "managed, mapped or pooled by the program itself",
        [GAP_UNSUPPORTED] = "on a device that cannot map memory",
    };
    SCOPED_BUFFER(text);
    buffer_format(&text, "%" PRIu64 " allocation%s", sums->guarded, text_plural(sums->guarded));
    const char *joint = ", but not";
    for (int gap = 0; gap < GUARD_GAPS; gap++) {
        if (!sums->unguarded[gap])
            continue;
        buffer_format(&text, "%s %" PRIu64 " %s", joint, sums->unguarded[gap], gaps[gap]);
        joint = ", nor";
    }
    return buffer_keep(&text, arena);
}
