#include "base/embedded.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"

bool embedded_write(const struct embedded_file *files, const char *folder, struct error *error)
{
    SCOPED_ARENA(scratch);
    for (; files->name; files++) {
        const char *path = path_join(&scratch, folder, files->name);
        if (!file_make_folders(path_folder(&scratch, path), error) ||
            !file_write(path, files->text, strlen(files->text), error))
            return false;
    }
    return true;
}
