#include "runners/cell/artifacts.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/project/variables.h"
#include "runners/output/folder.h"

/* GitHub refuses a whole artifact for one of these in a name. */
#define UNFIT "\":<>|*?\r\n\\"

struct keeper {
    struct run *run;
    const char *into;
    struct stat status; /* of that folder, which may lie within what is kept */
};

static bool copy_file(const char *from, const char *to, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct tempfile tempfile;
    if (!file_make_folders(path_folder(&scratch, to), error))
        return false;
    FILE *source = fopen(from, "rbe");
    if (!source)
        return error_system(error, "cannot read %s", from);
    bool opened = tempfile_open(&tempfile, to, error);
    char block[1 << 16];
    for (size_t length; opened && (length = fread(block, 1, sizeof block, source));)
        fwrite(block, 1, length, tempfile.stream);
    fclose(source);
    return opened && tempfile_commit(&tempfile, error);
}

/* A path from the project's folder stays as it is, and any other loses its "/" or "../". */
static const char *name_for(struct arena *arena, const struct cell *cell, const char *path)
{
    const char *prefix = path_join(arena, cell->folder, "");
    struct strings parts =
        text_split(arena, text_starts_with(path, prefix) ? path + strlen(prefix) : path, "/");
    SCOPED_BUFFER(name);
    array_each (part, &parts)
        if (!text_equal(*part, "..") && !text_equal(*part, "."))
            buffer_join(&name, "/", *part);
    char *fit = buffer_keep(&name, arena);
    for (char *unfit = fit; (unfit = strpbrk(unfit, UNFIT));)
        *unfit = '_';
    return fit;
}

/* Within a folder no link is followed. */
static bool keep(const struct keeper *keeper, const char *path, bool named, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};
    struct stat status;
    if ((named ? stat : lstat)(path, &status) != 0)
        return error_system(error, "cannot read %s", path);
    if (S_ISREG(status.st_mode))
        return copy_file(
            path, path_join(&scratch, keeper->into, name_for(&scratch, keeper->run->cell, path)),
            error);
    if (S_ISDIR(status.st_mode) &&
        (status.st_dev != keeper->status.st_dev || status.st_ino != keeper->status.st_ino))
        glob_paths(&scratch, path, "*", false, &names);
    array_each (name, &names)
        if (!keep(keeper, path_join(&scratch, path, *name), false, error))
            return false;
    return true;
}

static bool keep_matches(const struct keeper *keeper, const char *written, struct error *error)
{
    SCOPED_ARENA(scratch);
    const struct run *run = keeper->run;
    struct strings paths = {0};
    const char *pattern = variables_fill(&scratch, written, &run->environment, error);
    if (!pattern)
        return false;
    glob_paths(&scratch, run->cell->folder, pattern, false, &paths);
    array_each (path, &paths)
        if (!keep(keeper, path_join(&scratch, run->cell->folder, *path), true, error))
            return false;
    return paths.count || error_set(error, STATUS_FAILED, "nothing matches %s", pattern);
}

void artifacts_keep(struct run *run)
{
    struct error error;
    struct keeper keeper = {run};
    if (!run->cell->artifacts.count)
        return;
    if (!(keeper.into = folder_make_artifacts(run, &error))) {
        run_note(run, "artifacts: %s", error.message);
        return;
    }
    stat(keeper.into, &keeper.status);
    array_each (pattern, &run->cell->artifacts)
        if (!keep_matches(&keeper, *pattern, &error))
            run_note(run, "artifacts: %s", error.message);
}
