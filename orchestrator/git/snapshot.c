#include "orchestrator/git/snapshot.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process/spawn.h"
#include "base/text.h"

/* GitHub and Gitea start no workflow for the push of a commit that says so. */
#define MESSAGE "The working tree, for gridci dispatch [skip ci]"

struct git {
    struct arena *arena;
    const char *folder;
    struct environment environment;
};

static struct git git_in(struct arena *arena, const char *folder)
{
    return (struct git){arena, path_absolute(arena, folder), environment_inherited(arena)};
}

/* Gives the pieces of its output, which end with `terminator`. It explains a failure on stderr. */
static bool git_run(const struct git *git, const char *const *words, char terminator,
                    struct strings *pieces, struct error *error)
{
    SCOPED_BUFFER(output);
    struct strings arguments = text_split(git->arena, "git -c core.splitIndex=false", " ");
    for (const char *const *word = words; *word; word++)
        array_push(git->arena, &arguments, *word);
    struct command command = {arguments.items, &git->environment, git->folder, true};
    if (!spawn_read(&command, &output, error))
        return false;
    for (size_t start = 0, end = 0; pieces && end < output.length; end++) {
        if (output.bytes[end] != terminator)
            continue;
        array_push(git->arena, pieces, arena_copy(git->arena, output.bytes + start, end - start));
        start = end + 1;
    }
    return true;
}
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *git_line(const struct git *git, const char *const *words, struct error *error)
{
    struct strings lines = {0};
    return !git_run(git, words, '\n', &lines, error) ? NULL : lines.count ? lines.items[0] : "";
}

static bool leads_to(struct arena *arena, const char *url, const char *repository)
{
    struct strings parts = text_split(arena, url, "/:");
    if (parts.count < 2)
        return false;
    const char *end =
        arena_format(arena, "%s/%s", parts.items[parts.count - 2], parts.items[parts.count - 1]);
    return !strcasecmp(end, repository) ||
           !strcasecmp(end, arena_format(arena, "%s.git", repository));
}

const char *snapshot_find_root(struct arena *arena, const char *folder, struct error *error)
{
    struct git git = git_in(arena, folder);
    const char *root = git_line(&git, WORDS("rev-parse", "--show-toplevel"), error);
    if (!root)
        error_set(error, STATUS_USAGE, "--worktree needs git, and a checkout");
    return root;
}

const char *snapshot_find_remote(struct arena *arena, const char *folder, const char *repository,
                                 struct error *error)
{
    struct git git = git_in(arena, folder);
    struct strings names = {0}, found = {0};
    if (!git_run(&git, WORDS("remote"), '\n', &names, error))
        return NULL;
    array_each (name, &names) {
        struct strings urls = {0};
        if (!git_run(&git, WORDS("remote", "get-url", "--push", "--all", "--", *name), '\n', &urls,
                     error))
            return NULL;
        if (urls.count == 1 && leads_to(arena, urls.items[0], repository))
            array_push(arena, &found, *name);
    }
    if (found.count == 1 || text_index("origin", found.items) >= 0)
        return found.count == 1 ? found.items[0] : "origin";
    if (found.count)
        error_set(error, STATUS_USAGE, "cannot tell which git remote to push to: %s",
                  text_join(arena, &found, ", "));
    else
        error_set(error, STATUS_USAGE, "no git remote here pushes to %s and nowhere else",
                  repository);
    return NULL;
}

/* The copy keeps the index's time, by which git notices an edit made in the same instant. */
static bool copy_index(struct git *git, const char *copy, struct error *error)
{
    SCOPED_BUFFER(bytes);
    const char *index = git_line(git, WORDS("rev-parse", "--git-path", "index"), error);
    if (!index)
        return false;
    index = path_join(git->arena, git->folder, index);
    environment_set(git->arena, &git->environment, "GIT_INDEX_FILE", copy);
    struct stat status;
    if (stat(index, &status) != 0)
        return true;
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = status.st_mtime}};
    return file_read(index, SIZE_MAX, &bytes, error) &&
           file_write(copy, buffer_text(&bytes), bytes.length, error) &&
           (utimensat(AT_FDCWD, copy, times, 0) == 0 || error_system(error, "%s", copy));
}

static const char *literal(const struct git *git, const char *path)
{
    return arena_format(git->arena, ":(literal)%s", path);
}

/* From now on git sees the edits that --assume-unchanged or --skip-worktree hid. */
static bool uncover_edits(const struct git *git, struct error *error)
{
    struct strings entries = {0}; /* "TAG PATH" */
    if (!git_run(git, WORDS("ls-files", "-z", "-v"), 0, &entries, error))
        return false;
    array_each (entry, &entries) {
        const char *path = *entry + strlen("H ");
        if (**entry != 'H' && file_exists(path_join(git->arena, git->folder, path)) &&
            !(git_run(git, WORDS("update-index", "--no-assume-unchanged", "--", path), 0, NULL,
                      error) &&
              git_run(git, WORDS("update-index", "--no-skip-worktree", "--", path), 0, NULL,
                      error)))
            return false;
    }
    return true;
}

static bool add_named(const struct git *git, const char *path, struct error *error)
{
    const char *exact = literal(git, path_absolute(git->arena, path));
    if (!file_exists(path))
        return error_set(error, STATUS_USAGE, "--add: there is no file or folder '%s'", path);
    return git_run(git, WORDS("-c", "advice.addIgnoredFile=false", "add", "--", exact), 0, NULL,
                   error) ||
           error_set(error, STATUS_USAGE,
                     "--add: '%s' is ignored or outside the repository, and is never sent", path);
}

/* A file can be both tracked and ignored. It stays as the remote has it. */
static bool withhold_ignored(const struct git *git, const char *parent, struct strings *withheld,
                             struct error *error)
{
    struct strings ignored = {0}, changed = {0};
    const char *base =
        parent ?: git_line(git, WORDS("hash-object", "-t", "tree", "/dev/null"), error);
    if (!base ||
        !git_run(git, WORDS("ls-files", "-z", "--cached", "--ignored", "--exclude-standard"), 0,
                 &ignored, error) ||
        !git_run(git, WORDS("diff-index", "-z", "--cached", "--name-only", base), 0, &changed,
                 error))
        return false;
    array_each (path, &ignored) {
        if (text_index(*path, changed.items) < 0)
            continue;
        array_push(git->arena, withheld, *path);
        if (!git_run(git, WORDS("reset", "--quiet", base, "--", literal(git, *path)), 0, NULL,
                     error))
            return false;
    }
    return true;
}

/* People hide edits from git to keep them private, so those are sent only if they are named. */
static bool choose_files(const struct git *git, const struct snapshot_request *request,
                         struct snapshot *snapshot, struct error *error)
{
    if (!git_run(git, WORDS("add", "--update"), 0, NULL, error) || !uncover_edits(git, error))
        return false;
    array_each (path, &request->added)
        if (!add_named(git, *path, error))
            return false;
    if (!git_run(git,
                 WORDS("ls-files", "-z", "--others", "--exclude-standard", "--directory",
                       "--no-empty-directory"),
                 0, &snapshot->untracked, error) ||
        !git_run(
            git,
            WORDS("diff", "-z", "--name-only", "--no-relative", "--ignore-submodules=untracked"), 0,
            &snapshot->hidden, error) ||
        !withhold_ignored(git, request->parent, &snapshot->ignored, error))
        return false;
    array_each (path, &request->removed)
        if (!git_run(git, WORDS("update-index", "--force-remove", "--", *path), 0, NULL, error))
            return false;
    return true;
}

/* rev-list ends with the commits at which it stopped, each after a dash. */
const char *snapshot_find_parent(struct arena *arena, const char *root, const char *remote,
                                 struct error *error)
{
    struct git git = git_in(arena, root);
    struct strings unpushed = {0};
    const char *head = git_line(&git, WORDS("rev-parse", "--verify", "HEAD"), error);
    const char *pushed = arena_format(arena, "--remotes=%s", remote);
    if (!head || !git_run(&git, WORDS("rev-list", "--boundary", head, "--not", pushed), '\n',
                          &unpushed, error))
        return NULL;
    array_each (line, &unpushed)
        if (**line == '-')
            return *line + 1;
    return unpushed.count ? "" : head;
}

static bool list_changes(const struct git *git, struct snapshot *snapshot, struct error *error)
{
    struct strings changes = {0};
    if (!git_run(git,
                 WORDS("diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-status",
                       "--no-renames", snapshot->commit),
                 0, &changes, error))
        return false;
    for (size_t i = 0; i + 1 < changes.count; i += 2)
        array_push(git->arena, &snapshot->changes,
                   arena_format(git->arena, "%s %s", changes.items[i], changes.items[i + 1]));
    return true;
}

/* It needs no identity of the user's, and publishes none. */
static const char *commit_tree(struct git *git, const char *parent, struct error *error)
{
    static const char *const identity[][2] = {
        {"GIT_AUTHOR_NAME", "gridci"},
        {"GIT_AUTHOR_EMAIL", "gridci@invalid"},
        {"GIT_COMMITTER_NAME", "gridci"},
        {"GIT_COMMITTER_EMAIL", "gridci@invalid"},
    };
    for (size_t i = 0; i < COUNT_OF(identity); i++)
        environment_set(git->arena, &git->environment, identity[i][0], identity[i][1]);
    const char *tree = git_line(git, WORDS("write-tree"), error);
    return tree ? git_line(git,
                           WORDS("commit-tree", "-m", MESSAGE, tree, parent ? "-p" : NULL, parent),
                           error)
                : NULL;
}

bool snapshot_take(struct arena *arena, const struct snapshot_request *request,
                   struct snapshot *snapshot, struct error *error)
{
    struct git git = git_in(arena, request->root);
    const char *index = path_absolute(arena, path_join(arena, request->scratch, "index"));
    *snapshot = (struct snapshot){0};
    return copy_index(&git, index, error) && choose_files(&git, request, snapshot, error) &&
           (snapshot->commit = commit_tree(&git, request->parent, error)) &&
           list_changes(&git, snapshot, error);
}

/* The user's pre-push hook runs, as it may upload large files or look for secrets. */
bool snapshot_push(const char *folder, const char *remote, const char *commit, const char *branch,
                   struct error *error)
{
    SCOPED_ARENA(arena);
    struct git git = git_in(&arena, folder);
    return git_run(&git,
                   WORDS("push", "--quiet", "--no-follow-tags", "--recurse-submodules=check", "--",
                         remote, arena_format(&arena, "%s:refs/heads/%s", commit, branch)),
                   0, NULL, error) ||
           error_wrap(error, "cannot push to %s", remote);
}

bool snapshot_delete_branch(const char *folder, const char *remote, const char *branch,
                            struct error *error)
{
    SCOPED_ARENA(arena);
    struct git git = git_in(&arena, folder);
    const char *ref = arena_format(&arena, "refs/heads/%s", branch);
    const char *there = git_line(&git, WORDS("ls-remote", "--", remote, ref), error);
    const char *tracking = arena_format(&arena, "refs/remotes/%s/%s", remote, branch);
    return there && git_run(&git,
                            *there ? WORDS("push", "--quiet", "--no-verify", "--no-follow-tags",
                                           "--delete", "--", remote, ref)
                                   : WORDS("update-ref", "-d", tracking),
                            0, NULL, error);
}
