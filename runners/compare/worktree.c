#include "runners/compare/worktree.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process/child.h"
#include "base/text.h"

enum { GIT_TIMEOUT = 3600 }; /* it may have to download large files */

struct git {
    struct arena *arena;
    struct loop *loop;
    const char *folder;
};

/* A hook that runs gridci has these set, and git would then write to the user's index. */
static const char *const locating_variables[] = {"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE",
                                                 "GIT_INDEX_FILE", "GIT_PREFIX"};

static void keep_output(struct child *child, const char *bytes, size_t length)
{
    buffer_add(child->owner, bytes, length);
}

static bool git_run(const struct git *git, const char *const *words, struct buffer *output,
                    struct error *error)
{
    struct arena *arena = git->arena;
    struct strings arguments = text_split(arena,
                                          "git -c core.hooksPath=/dev/null -c core.fsmonitor=false "
                                          "-c core.sparseCheckout=false -c submodule.recurse=false",
                                          " ");
    for (const char *const *word = words; *word; word++)
        array_push(arena, &arguments, *word);
    struct environment environment = environment_inherited(arena);
    for (size_t i = 0; i < COUNT_OF(locating_variables); i++)
        environment_set(arena, &environment, locating_variables[i], NULL);

    struct child child = {.owner = output, .on_output = keep_output};
    struct command command = {arguments.items, &environment, path_absolute(arena, git->folder)};
    if (!child_start(git->loop, &child, &command, error)) {
        error->status = STATUS_MACHINE;
        return false;
    }
    child_set_deadline(&child, GIT_TIMEOUT);
    child_wait(&child);
    bool succeeded = child_succeeded(&child);
    if (!succeeded)
        error_set(error, STATUS_MACHINE, "git: %s",
                  output->length ? text_trim(arena, output->bytes)
                                 : spawn_describe_exit(arena, child.wait_status));
    child_release(&child);
    return succeeded;
}

/* The last line that git prints, which comes after any warnings. */
static const char *git_line(const struct git *git, const char *const *words, struct error *error)
{
    SCOPED_BUFFER(output);
    if (!git_run(git, words, &output, error))
        return NULL;
    struct strings lines = text_split(git->arena, buffer_text(&output), "\n");
    return lines.count ? lines.items[lines.count - 1] : "";
}
#define GIT(git, error, ...) git_line(git, (const char *const[]){__VA_ARGS__, NULL}, error)

const char *worktree_resolve(struct arena *arena, struct loop *loop, const char *folder,
                             const char *revision, struct error *error)
{
    struct git git = {arena, loop, folder};
    const char *shallow = GIT(&git, error, "rev-parse", "--is-shallow-repository");
    if (!shallow) {
        error->status = STATUS_USAGE;
        return NULL;
    }
    const char *commit = *revision == '-' || *revision == '^'
                             ? NULL
                             : GIT(&git, error, "rev-parse", "--verify",
                                   arena_format(arena, "%s^{commit}", revision));
    if (!commit)
        error_set(error, STATUS_USAGE, "this repository has no branch, tag or commit '%.200s'%s",
                  revision,
                  text_equal(shallow, "true") ? "; it is a shallow clone, so fetch that first"
                                              : "");
    return commit;
}

static bool write_line(struct arena *arena, const char *folder, const char *name, const char *line,
                       struct error *error)
{
    const char *text = arena_format(arena, "%s\n", line);
    return file_write(path_join(arena, folder, name), text, strlen(text), error);
}

/* See `commondir` in gitrepository-layout(5). */
static bool link_repository(const struct git *source, const char *commit, const char *root,
                            struct error *error)
{
    struct arena *arena = source->arena;
    const char *own = path_join(arena, root, ".git");
    const char *common = GIT(source, error, "rev-parse", "--git-common-dir");
    /* A submodule that git had to clone has a file here. A killed git leaves its lock. */
    file_remove_tree(file_is_folder(own) ? path_join(arena, own, "index.lock") : root);
    return common && file_make_folders(own, error) &&
           write_line(arena, own, "commondir",
                      path_absolute(arena, path_join(arena, source->folder, common)), error) &&
           write_line(arena, own, "HEAD", commit, error);
}

static bool check_out(const struct git *source, const char *commit, const char *root,
                      struct error *error);

/* A submodule that the user has not checked out stays empty. */
static bool check_out_submodule(const struct git *source, const struct git *target,
                                const char *commit, const char *path, struct error *error)
{
    struct arena *arena = source->arena;
    struct git inner = {arena, source->loop, path_join(arena, source->folder, path)};
    const char *root = path_join(arena, target->folder, path);
    if (file_is_folder(inner.folder) && !file_exists(path_join(arena, inner.folder, ".git")))
        return true;
    if (file_is_folder(inner.folder) && GIT(&inner, error, "cat-file", "-e", commit))
        return check_out(&inner, commit, root, error);
    /* Unlike --init, this leaves the configuration, which is the user's, as it is. */
    file_remove_tree(root);
    return GIT(target, error, "-c", "submodule.active=.", "submodule", "update", "--checkout",
               "--force", "--recursive", "--", path) ||
           error_wrap(error, "submodule %s", path);
}

static bool check_out_submodules(const struct git *source, const struct git *target,
                                 struct error *error)
{
    SCOPED_BUFFER(entries);
    if (!file_exists(path_join(source->arena, target->folder, ".gitmodules")))
        return true;
    if (!git_run(target, (const char *const[]){"ls-files", "--stage", "-z", NULL}, &entries, error))
        return false;
    /* "MODE ID STAGE\tPATH" */
    for (size_t at = 0; at < entries.length; at += strlen(entries.bytes + at) + 1) {
        const char *entry = entries.bytes + at;
        const char *tab = strchr(entry, '\t');
        if (tab && text_starts_with(entry, "160000 ") &&
            !check_out_submodule(source, target, text_split(source->arena, entry, " ").items[1],
                                 tab + 1, error))
            return false;
    }
    return true;
}

static bool check_out(const struct git *source, const char *commit, const char *root,
                      struct error *error)
{
    struct git target = {source->arena, source->loop, root};
    /* With both options no configuration can turn these two on the user's files. */
    return link_repository(source, commit, root, error) &&
           GIT(&target, error, "--git-dir=.git", "--work-tree=.", "read-tree", "--reset", "-u",
               commit) &&
           GIT(&target, error, "--git-dir=.git", "--work-tree=.", "clean", "-ffdq") &&
           check_out_submodules(source, &target, error);
}

const char *worktree_check_out(struct arena *arena, struct loop *loop, const char *folder,
                               const char *commit, const char *root, struct error *error)
{
    struct git source = {arena, loop, folder};
    const char *prefix = GIT(&source, error, "rev-parse", "--show-prefix");
    if (!prefix || !(source.folder = GIT(&source, error, "rev-parse", "--show-toplevel")) ||
        !check_out(&source, commit, root, error)) {
        error_wrap(error, "cannot check out %.12s", commit);
        return NULL;
    }
    return *prefix ? arena_format(arena, "%s/%.*s", root, (int)strlen(prefix) - 1, prefix) : root;
}
