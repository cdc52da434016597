#include "runners/temporary.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"

/* A folder is dated to this long-past moment, and any change to its entries dates it anew. */
enum { UNTOUCHED = 1000000000 };

const char *temporary_take(struct run *run, struct arena *arena, struct strings *spare,
                           struct error *error)
{
    if (spare->count)
        return spare->items[--spare->count];
    const char *folder = run_make_folder(run, arena, error);
    if (folder)
        utimensat(AT_FDCWD, folder, (struct timespec[]){{UNTOUCHED}, {UNTOUCHED}}, 0);
    return folder;
}

void temporary_return(struct arena *arena, struct strings *spare, const char *folder)
{
    struct stat status;
    if (lstat(folder, &status) == 0 && status.st_mtime == UNTOUCHED &&
        status.st_mode == (S_IFDIR | S_IRWXU))
        array_push(arena, spare, folder);
    else
        file_remove_tree(folder);
}
