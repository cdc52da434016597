#include "runners/cell/build.h"

#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/cell/relocate.h"

/* The files of packed outputs. In PATHS and ROOT each path ends with a NUL. */
#define ARCHIVE "outputs.tar"
#define PATHS "paths" /* those in the archive, relative to the root */
#define ROOT "root"

enum { TAR_TIMEOUT = 60 * 60, LARGEST_LIST = 64 << 20 };

/* What moves from machine to machine: the job's checkout, or else the project's folder. */
static const char *find_root(struct run *run)
{
    const char *given = getenv("GITHUB_WORKSPACE");
    const char *folder = path_resolve(run->arena, run->cell->folder);
    const char *workspace = given && *given ? path_resolve(run->arena, given) : folder;
    return path_is_within(folder, workspace) ? workspace : folder;
}

static struct problem problem_of(struct run *run, const struct error *error)
{
    return (struct problem){
        error->status == STATUS_MACHINE ? BLAME_MACHINE : BLAME_CODE,
        arena_format(run->arena, "build '%s': %s", run->cell->build->name, error->message)};
}

static bool find_outputs(struct run *run, struct strings *paths, struct error *error)
{
    array_each (pattern, &run->cell->build->outputs) {
        size_t before = paths->count;
        glob_paths(run->arena, run->cell->folder, *pattern, false, paths);
        if (paths->count == before)
            return error_set(error, STATUS_FAILED, "it made nothing that matches its output %s",
                             *pattern);
    }
    return true;
}

/* Does not resolve an output that is a link. */
static bool write_lists(struct run *run, const struct strings *outputs, const char *root,
                        const char *folder, struct error *error)
{
    struct arena *arena = run->arena;
    SCOPED_BUFFER(list);
    array_each (output, outputs) {
        const char *path = path_join(arena, run->cell->folder, *output);
        const char *parent = path_resolve(arena, path_folder(arena, path));
        path = text_ends_with(path, "/..") ? path_resolve(arena, path)
                                           : path_join(arena, parent, path_name(path));
        if (!path_is_within(path, root) || text_equal(path, root))
            return error_set(error, STATUS_FAILED, "its output %s is not within %s", *output, root);
        buffer_format(&list, ".%s%c", path + strlen(root), '\0');
    }
    return file_make_folders(folder, error) &&
           file_write(path_join(arena, folder, PATHS), list.bytes, list.length, error) &&
           file_write(path_join(arena, folder, ROOT), root, strlen(root) + 1, error);
}

/* GitHub's artifacts lose modes and links, so the outputs travel in an archive. */
static struct problem run_tar(struct run *run, struct step_processes *processes, const char *name,
                              const char *folder, const char *options)
{
    const char *script = arena_format(run->arena, "tar -C %s %s",
                                      text_shell_quote(run->arena, find_root(run)), options);
    struct step step = {name, script, path_absolute(run->arena, folder), .timeout = TAR_TIMEOUT,
                        .blame = BLAME_MACHINE};
    return steps_run(run, processes, PHASE_BUILD, &step);
}

static struct problem make(struct run *run, struct step_processes *processes)
{
    const char *folder = run->options->pack_into;
    struct strings outputs = {0};
    struct error error;
    array_each (step, &run->cell->build->steps) {
        struct problem problem = steps_run(run, processes, PHASE_BUILD, step);
        if (problem.message || run_is_over(run))
            return problem;
    }
    if (!find_outputs(run, &outputs, &error) ||
        (folder && !write_lists(run, &outputs, find_root(run), folder, &error)))
        return problem_of(run, &error);
    if (!folder)
        return (struct problem){0};
    return run_tar(run, processes, "pack the outputs", folder,
                   "-cf \"$PWD\"/" ARCHIVE " --null -T \"$PWD\"/" PATHS);
}

static struct problem unpack(struct run *run, struct step_processes *processes)
{
    struct arena *arena = run->arena;
    const char *folder = run->options->built;
    SCOPED_BUFFER(list);
    SCOPED_BUFFER(old_root);
    struct error error;
    if (!file_read(path_join(arena, folder, PATHS), LARGEST_LIST, &list, &error) ||
        !file_read(path_join(arena, folder, ROOT), PATH_MAX, &old_root, &error)) {
        error.status = STATUS_MACHINE;
        return problem_of(run, &error);
    }
    struct problem problem = run_tar(run, processes, "unpack the outputs", folder,
                                     "-xpf \"$PWD\"/" ARCHIVE " --no-same-owner");
    const char *root = find_root(run);
    if (problem.message || run_is_over(run) || text_equal(root, buffer_text(&old_root)))
        return problem;

    struct strings paths = {0};
    for (size_t at = 0; at < list.length; at += strlen(list.bytes + at) + 1)
        array_push(arena, &paths, path_join(arena, root, list.bytes + at));
    if (!relocate(&paths, buffer_text(&old_root), root, &error))
        return problem_of(run, &error);
    run_note(run, "the build was made in %s, and its paths now lead to %s", old_root.bytes, root);
    return (struct problem){0};
}

/* The cell's own variables differ among the cells that share the build, so it gets none of them. */
void build_provide(struct run *run, struct step_processes *processes)
{
    struct build_outcome own = {0};
    struct build_outcome *outcome = run->options->build ?: &own;
    struct problem problem = outcome->problem;
    problem.log = NULL; /* it is among the results of the cell that made the build */
    if (!outcome->known) {
        struct environment cells = run->environment;
        run->environment = environment_inherited(run->arena);
        /* CMake would otherwise record a path through links, which is not the root's. */
        environment_set(run->arena, &run->environment, "PWD", NULL);
        environment_set_all(run->arena, &run->environment, run->cell->build->env);
        problem = (run->options->built ? unpack : make)(run, processes);
        *outcome = (struct build_outcome){!run_is_over(run), problem};
        run->environment = cells;
    }
    if (problem.message) {
        run_add_problem(run, problem);
        run->halted = true;
    }
}
