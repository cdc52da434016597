#include "orchestrator/init/files.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "orchestrator/git/diff.h"

bool files_path_is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

struct init_file *files_add(struct arena *arena, struct init_outcome *outcome, const char *root,
                            const char *name, const char *text)
{
    const char *path = path_to_display(path_join(arena, root, name));
    array_push(arena, &outcome->files,
               {name, path, text, files_path_is_taken(path) ? FILE_KEPT : FILE_NEW});
    return &outcome->files.items[outcome->files.count - 1];
}

void files_replace(struct arena *arena, struct init_file *file, const char *earlier,
                   const struct saved_options *saved)
{
    if (generated_is_current(earlier, file->text))
        return;
    enum edits edits = generated_find_edits(earlier, saved);
    file->state = edits == EDITS_MADE ? FILE_EDITED : FILE_UPDATED;
    file->diff = edits == EDITS_NONE ? NULL : diff_texts(arena, earlier, file->text);
}

static bool back_up(struct arena *arena, struct init_file *file, struct error *error)
{
    const char *backup = arena_format(arena, "%s.orig", file->path);
    for (int number = 2; files_path_is_taken(backup); number++)
        backup = arena_format(arena, "%s.orig%d", file->path, number);
    file->backup = backup;
    return rename(file->path, backup) == 0 || error_system(error, "cannot move %s", file->path);
}

bool files_write(struct arena *arena, struct init_outcome *outcome, bool force, struct error *error)
{
    array_each (file, &outcome->files)
        if (file->state == FILE_EDITED && !force)
            return error_set(error, STATUS_USAGE,
                             "nothing was written, as edits would be lost; --force replaces those "
                             "files, and keeps each as FILE.orig");
    array_each (file, &outcome->files) {
        if (file->state == FILE_EDITED && !back_up(arena, file, error))
            return false;
        if (file->state != FILE_KEPT &&
            !(file_make_folders(path_folder(arena, file->path), error) &&
              file_write(file->path, file->text, strlen(file->text), error)))
            return false;
    }
    return true;
}
