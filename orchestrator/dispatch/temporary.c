#include "orchestrator/dispatch/temporary.h"

#include <poll.h>
#include <strings.h>

#include "base/data/document.h"
#include "base/data/json.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/workflow/workflow.h"
#include "orchestrator/dispatch/send.h"
#include "orchestrator/dispatch/source.h"
#include "orchestrator/git/snapshot.h"
#include "orchestrator/github/listing.h"
#include "runners/output/folder.h"

#define RECORDS "branches"
#define PUSHED_FILE "pushed.json" /* {"repository", "remote"}; without it, nothing was */
#define LEFT_FILE "left"

enum { MOST_PATHS_LISTED = 50, LARGEST_RECORD = 1 << 16, TRIES_AT_THE_END = 2 };

static void list(struct view *view, enum style style, const char *heading,
                 const struct strings *paths, size_t most)
{
    if (paths->count)
        view_print_line(view, style, "%s", heading);
    for (size_t i = 0; i < paths->count && (i < most || view->verbose); i++)
        view_print_line(view, STYLE_PLAIN, "    %s", paths->items[i]);
    if (paths->count > most && !view->verbose)
        view_print_line(view, STYLE_DIM, "    and %zu more, which -v lists", paths->count - most);
}

static void describe(struct arena *arena, struct view *view, const struct snapshot *snapshot,
                     const char *parent)
{
    if (!snapshot->changes.count)
        view_print_line(view, STYLE_PLAIN, "The working tree is the same as %.7s", parent);
    list(view, STYLE_PLAIN,
         parent ? arena_format(arena, "Sending these changes to %.7s:", parent)
                : "Sending these files:",
         &snapshot->changes, SIZE_MAX);
    list(view, STYLE_YELLOW,
         "Leaving out what is untracked; --add PATH sends it:", &snapshot->untracked,
         MOST_PATHS_LISTED);
    list(view, STYLE_YELLOW, "Leaving out the changes to these ignored files:", &snapshot->ignored,
         MOST_PATHS_LISTED);
    list(view, STYLE_YELLOW,
         "Leaving out edits within submodules, or that git is told to overlook; --add FILE sends "
         "the latter:",
         &snapshot->hidden, MOST_PATHS_LISTED);
}

/* A commit's message holds back only the events of a push. */
static struct strings workflows_on(struct arena *arena, const char *root, const char *event)
{
    struct strings paths = {0}, found = {0};
    glob_paths(arena, root, ".github/workflows/*.y*ml", false, &paths);
    glob_paths(arena, root, ".gitea/workflows/*.y*ml", false, &paths);
    array_each (path, &paths) {
        SCOPED_ARENA(scratch);
        struct error ignored;
        const struct value *document =
            document_load(&scratch, path_join(&scratch, root, *path), &ignored);
        const struct workflow *workflow =
            document ? workflow_read(&scratch, document, NULL, &ignored) : NULL;
        if (workflow && workflow_has_event(workflow, event))
            array_push(arena, &found, *path);
    }
    return found;
}

static void wake(void *ready)
{
    *(bool *)ready = true;
}

static bool read_yes(struct loop *loop)
{
    bool ready = false;
    char answer[64] = "";
    struct watch watch = {STDIN_FILENO, POLLIN, wake, &ready};
    loop_watch(loop, &watch);
    while (!ready && !loop->stop_requests)
        loop_step(loop);
    loop_unwatch(&watch);
    return ready && read(STDIN_FILENO, answer, sizeof answer - 1) > 0 &&
           (!strcasecmp(answer, "y\n") || !strcasecmp(answer, "yes\n"));
}

static bool may_publish(struct follower *follower, bool consent, struct error *error)
{
    struct arena *arena = follower->state.arena;
    struct github *github = follower->state.github;
    const struct value *repository =
        github_get(github, arena, github_path(github, arena, "%s", ""), error);
    if (!repository || value_get_flag(repository, "private"))
        return repository;
    view_print_line(&follower->view, STYLE_YELLOW,
                    "%s is public. This code will be too, even after its branch is deleted.",
                    github->site.repository);
    if (consent)
        return true;
    if (!isatty(STDIN_FILENO))
        return error_set(error, STATUS_USAGE, "nothing was sent; --yes agrees to make it public");
    dprintf(STDERR_FILENO, "Send it? [y/N] ");
    return read_yes(github->loop) || error_set(error, STATUS_USAGE, "nothing was sent");
}

static bool record_push(struct arena *arena, const struct temporary_branch *branch,
                        const char *repository, struct error *error)
{
    struct value *map = value_map(arena);
    value_put_text(arena, map, "repository", repository);
    value_put_text(arena, map, "remote", branch->remote);
    const char *text = json_text(arena, map);
    return file_write(path_join(arena, branch->record, PUSHED_FILE), text, strlen(text), error);
}

/* The remote may have another address by now, or have dropped a branch, so the server is asked. */
static bool choose_parent(struct github *github, struct arena *arena, const char *remote,
                          struct snapshot_request *request, struct error *error)
{
    const char *parent = snapshot_find_parent(arena, request->root, remote, error);
    const char *there = parent && *parent ? source_commit_of(github, arena, parent, error) : parent;
    request->parent = there && *there && text_equal(there, parent) ? parent : NULL;
    return there;
}

bool temporary_push(struct follower *follower, struct temporary_branch *branch,
                    const struct strings *added, bool consent, struct error *error)
{
    struct arena *arena = follower->state.arena;
    struct github *github = follower->state.github;
    const char *folder = branch->project_folder;
    const char *id = arena_format(arena, "%012" PRIx64, os_random() >> 16);
    const char *root = snapshot_find_root(arena, folder, error);
    if (!root ||
        !(branch->remote = snapshot_find_remote(arena, root, github->site.repository, error)))
        return false;
    branch->record = folder_private(arena, folder, path_join(arena, RECORDS, id), error);
    if (!branch->record || !file_make_folders(branch->record, error))
        return false;
    if ((branch->lock = file_lock_folder(branch->record)) < 0)
        return error_system(error, "cannot lock %s", branch->record);
    branch->name = arena_format(arena, TEMPORARY_BRANCH "%s", id);

    struct snapshot snapshot;
    struct snapshot_request request = {root, NULL, branch->record, *added,
                                       workflows_on(arena, root, "create")};
    if (!choose_parent(github, arena, branch->remote, &request, error) ||
        !snapshot_take(arena, &request, &snapshot, error))
        return false;
    struct strings on_delete = workflows_on(arena, root, "delete");
    list(&follower->view, STYLE_YELLOW,
         "Leaving out the workflows that a new branch would start:", &request.removed, SIZE_MAX);
    list(&follower->view, STYLE_YELLOW,
         "The default branch's copies of these will run when the branch is deleted:", &on_delete,
         SIZE_MAX);
    describe(arena, &follower->view, &snapshot, request.parent);
    return may_publish(follower, consent, error) &&
           record_push(arena, branch, github->site.repository, error) &&
           snapshot_push(folder, branch->remote, snapshot.commit, branch->name, error);
}

static bool list_unfinished(struct github *github, struct arena *arena, const char *branch,
                            struct values *unfinished, struct error *error)
{
    struct values runs = {0};
    struct github_listing listing = {
        github_path(github, arena, "/actions/runs?branch=%s", http_escape(arena, branch)),
        "workflow_runs", .needs = "actions: read"};
    if (!github_list(github, arena, &listing, &runs, error))
        return false;
    array_each (run, &runs)
        if (text_equal(value_get_text(*run, "head_branch", ""), branch) &&
            !text_equal(value_get_text(*run, "status", ""), "completed"))
            array_push(arena, unfinished, *run);
    return true;
}

static bool is_followed(const struct follower *follower, const char *branch)
{
    array_each (run, &follower->state.runs)
        if (text_equal((*run)->branch, branch))
            return true;
    return false;
}

/* Returns whether it is gone. A server that cannot be asked about runs does not save it. */
static bool remove_branch(struct follower *follower, const struct temporary_branch *branch,
                          bool spared)
{
    SCOPED_ARENA(arena);
    struct github *github = follower->state.github;
    struct values unfinished = {0};
    struct error error;
    bool is_idle = is_followed(follower, branch->name) && run_state_has_ended(&follower->state);
    bool known = is_idle || list_unfinished(github, &arena, branch->name, &unfinished, &error);
    if (spared && (!known || unfinished.count))
        return false;
    array_each (run, &unfinished)
        if (send_cancel(github, github_number(*run, "id"), "cancel", &error))
            view_print_line(&follower->view, STYLE_DIM, "Cancelled run %" PRId64,
                            github_number(*run, "id"));
        else
            view_print_line(&follower->view, STYLE_YELLOW, "Run %" PRId64 " goes on: %s",
                            github_number(*run, "id"), error.message);
    if (snapshot_delete_branch(branch->project_folder, branch->remote, branch->name, &error))
        return true;
    view_print_line(&follower->view, STYLE_YELLOW,
                    "The branch %s is still on %s, and the next dispatch or watch tries again: %s",
                    branch->name, branch->remote, error.message);
    return false;
}

void temporary_remove(struct follower *follower, struct temporary_branch *branch)
{
    SCOPED_ARENA(arena);
    if (!branch->name)
        return;
    follower->state.github->tries = TRIES_AT_THE_END;
    if (!file_exists(path_join(&arena, branch->record, PUSHED_FILE)) ||
        remove_branch(follower, branch, false))
        file_remove_tree(branch->record);
    descriptor_close(&branch->lock);
    branch->name = NULL;
}

void temporary_leave(struct temporary_branch *branch)
{
    SCOPED_ARENA(arena);
    if (!branch->name)
        return;
    file_write(path_join(&arena, branch->record, LEFT_FILE), "", 0, &(struct error){0});
    descriptor_close(&branch->lock);
    branch->name = NULL;
}

static void sweep_one(struct follower *follower, struct temporary_branch *branch)
{
    SCOPED_ARENA(arena);
    SCOPED_BUFFER(text);
    struct error ignored;
    SCOPED_DESCRIPTOR(lock) = file_lock_folder(branch->record);
    if (lock < 0)
        return;
    if (file_read(path_join(&arena, branch->record, PUSHED_FILE), LARGEST_RECORD, &text,
                  &ignored)) {
        const struct value *map =
            json_parse(&arena, buffer_text(&text), text.length, (struct position){0}, &ignored);
        const char *repository = follower->state.github->site.repository;
        branch->remote = value_get_text(map, "remote", "origin");
        if (strcasecmp(value_get_text(map, "repository", repository), repository) != 0 ||
            !remove_branch(follower, branch,
                           is_followed(follower, branch->name) ||
                               file_exists(path_join(&arena, branch->record, LEFT_FILE))))
            return;
        view_print_line(&follower->view, STYLE_DIM, "Deleted %s, of an earlier dispatch",
                        branch->name);
    }
    file_remove_tree(branch->record);
}

void temporary_sweep(struct follower *follower, const char *project_folder)
{
    SCOPED_ARENA(arena);
    struct strings ids = {0};
    const char *root = folder_private(&arena, project_folder, RECORDS, &(struct error){0});
    if (root)
        glob_paths(&arena, root, "*", false, &ids);
    array_each (id, &ids)
        sweep_one(follower, &(struct temporary_branch){
                                project_folder, arena_format(&arena, TEMPORARY_BRANCH "%s", *id),
                                .record = path_join(&arena, root, *id)});
}
