#include "runners/cell/artifacts.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/project/variables.h"
#include "runners/output/folder.h"
#include "runners/output/secrets.h"

/* GitHub refuses a whole artifact for one of these in a name. */
#define UNFIT "\":<>|*?\r\n\\"

struct keeper {
    struct run *run;
    const char *into;
    struct stat status; /* of that folder, which may lie within what is kept */
};

/* Writes the text with its secrets hidden, and empties it. */
static void write_hidden(const struct strings *secrets, struct buffer *text, FILE *to)
{
    SCOPED_BUFFER(hidden);
    secrets_hide(secrets, buffer_text(text), text->length, &hidden);
    fwrite(buffer_text(&hidden), 1, hidden.length, to);
    buffer_truncate(text, 0);
}

/* A file with a NUL in its first block is binary, and a change to it could corrupt it. */
static void copy_stream(const struct strings *secrets, FILE *from, FILE *to)
{
    SCOPED_BUFFER(pending);
    char block[1 << 16];
    size_t length = fread(block, 1, sizeof block, from);
    bool is_text = !memchr(block, '\0', length);
    for (; length; length = fread(block, 1, sizeof block, from)) {
        if (!is_text) {
            fwrite(block, 1, length, to);
            continue;
        }
        size_t cut = secrets_safe_cut(secrets, block, length);
        buffer_add(&pending, block, cut);
        if (cut)
            write_hidden(secrets, &pending, to);
        buffer_add(&pending, block + cut, length - cut);
    }
    write_hidden(secrets, &pending, to);
}

static bool copy_file(const struct strings *secrets, const char *from, const char *to,
                      struct error *error)
{
    SCOPED_ARENA(scratch);
    struct tempfile tempfile;
    if (!file_make_folders(path_folder(&scratch, to), error))
        return false;
    FILE *source = fopen(from, "rbe");
    if (!source)
        return error_system(error, "cannot read %s", from);
    bool opened = tempfile_open(&tempfile, to, error);
    if (opened)
        copy_stream(secrets, source, tempfile.stream);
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
            &keeper->run->secrets, path,
            path_join(&scratch, keeper->into, name_for(&scratch, keeper->run->cell, path)), error);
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
