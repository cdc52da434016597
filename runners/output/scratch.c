/*
 * Temporary folders. Making and removing one can cost more than a small test does, and most tests
 * never touch theirs, so an untouched one is reused under a new name.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "runners/output/state.h"

/* A new folder gets this old modification time, which any change to its entries updates. */
enum { UNTOUCHED = 1000000000 };

static const char *numbered(struct arena *arena, const struct run *run, unsigned long number)
{
    return arena_format(arena, "%s/%lu", run->scratch, number);
}

const char *run_make_folder(struct run *run, struct arena *arena, struct error *error)
{
    static unsigned long made;
    SCOPED_ARENA(scratch);
    const char *path = numbered(arena, run, ++made);
    if (run->unused_folders.count) {
        unsigned long unused = run->unused_folders.items[--run->unused_folders.count];
        if (rename(numbered(&scratch, run, unused), path) == 0)
            return path;
    }
    if (mkdir(path, S_IRWXU) != 0) {
        error_system(error, "cannot make the temporary folder %s", path);
        return NULL;
    }
    utimensat(AT_FDCWD, path, (struct timespec[]){{UNTOUCHED}, {UNTOUCHED}}, 0);
    return path;
}

bool run_folder_is_untouched(const char *folder)
{
    struct stat status;
    return lstat(folder, &status) == 0 && status.st_mtime == UNTOUCHED &&
           status.st_mode == (S_IFDIR | S_IRWXU);
}

void run_remove_folder(struct run *run, const char *folder)
{
    if (run_folder_is_untouched(folder))
        array_push(run->arena, &run->unused_folders, strtoul(path_name(folder), NULL, 10));
    else
        file_remove_tree(folder);
}
