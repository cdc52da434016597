#include "orchestrator/dispatch/source.h"

#include "base/data/document.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/git/git.h"
#include "orchestrator/github/base64.h"
#include "orchestrator/github/listing.h"

#define WORKFLOW_FOLDER ".github/workflows/"

struct reader {
    struct github *github;
    struct arena *arena;
    struct source *source;
    struct terminal *terminal;
    const struct checkout *checkout; /* NULL unless there is one of this very repository */
    struct remote remote;
};

static bool choose_ref(struct reader *reader, struct error *error)
{
    struct source *source = reader->source;
    if (source->ref)
        return true;
    if (reader->checkout)
        return (source->ref = checkout_branch(reader->checkout)) ||
               error_set(error, STATUS_USAGE,
                         "no branch is checked out; name one, or a tag, with --ref");
    const char *path = github_path(reader->github, reader->arena, "%s", "");
    const struct value *repository = github_get(reader->github, reader->arena, path, error);
    source->ref = value_get_text(repository, "default_branch", "main");
    return repository;
}

static bool is_hidden_or_absent(const struct error *error)
{
    return error->cause == 403 || error->cause == 404;
}

const char *source_commit_of(struct github *github, struct arena *arena, const char *ref,
                             struct error *error)
{
    struct github_call call = {
        .path = github_path(github, arena, "/commits?sha=%s&per_page=1&limit=1",
                            http_escape(arena, ref)),
        .arena = arena,
    };
    const struct value *commits = github_send(github, &call, error);
    const struct value *newest = commits && commits->items.count ? commits->items.items[0] : NULL;
    return commits || is_hidden_or_absent(error) || error->cause == 409 /* it is empty */
               ? value_get_text(newest, "sha", "")
               : NULL;
}

/* Where the ref was when the checkout last fetched or pushed it, or NULL. */
static const char *last_seen_commit(const struct reader *reader)
{
    if (!reader->checkout)
        return NULL;
    return checkout_commit(reader->checkout,
                           arena_format(reader->arena, "refs/remotes/%s/%s", reader->remote.name,
                                        reader->source->ref));
}

static void warn_of_differences(const struct reader *reader)
{
    const struct checkout *checkout = reader->checkout;
    const struct source *source = reader->source;
    const char *local = checkout ? checkout_commit(checkout, source->ref) : NULL;
    if (!local)
        return;
    const char *remote = *source->commit ? source->commit : last_seen_commit(reader);
    if (remote && !text_equal(local, remote))
        terminal_print(reader->terminal, STYLE_YELLOW,
                       "Your %s is at %.7s, which %s: the run tests %.7s\n", source->ref, local,
                       checkout_is_pushed(checkout, &reader->remote, local)
                           ? "is not where the server has it"
                           : "is not pushed",
                       remote);
    struct strings edits = {0};
    if (text_equal(local, checkout_commit(checkout, "HEAD") ?: "") &&
        checkout_edits(checkout, &edits, &(struct error){0}) && edits.count)
        terminal_print(reader->terminal, STYLE_YELLOW,
                       "The working tree has changes that the run will not see\n");
}

static const struct value *fetch_from(struct reader *reader, const char *folder,
                                      struct error *error)
{
    struct arena *arena = reader->arena;
    const struct source *source = reader->source;
    struct github_call call = {
        .path = github_path(reader->github, arena, "/contents/%s%s?ref=%s", folder,
                            http_escape(arena, source->name),
                            http_escape(arena, *source->commit ? source->commit : source->ref)),
        .needs = "contents: read",
        .not_found = arena_format(
            arena, *source->commit ? "'%s' has no such file" : "'%s' has not been pushed",
            source->ref),
        .arena = arena,
    };
    if (!github_send(reader->github, &call, error))
        return NULL;
    size_t length;
    const char *bytes = base64_decode(arena, value_get_text(call.reply, "content", ""), &length);
    return document_parse(arena, bytes, length, arena_format(arena, "%s%s", folder, source->name),
                          error);
}

/* The name may be misspelled, and Gitea has a folder of its own. */
static const struct value *fetch_as_listed(struct reader *reader, struct error *error)
{
    struct arena *arena = reader->arena;
    const char *name = reader->source->name;
    struct github_listing listing = {github_path(reader->github, arena, "/actions/workflows"),
                                     "workflows", .needs = "actions: read"};
    struct values workflows = {0};
    if (!github_list(reader->github, arena, &listing, &workflows, error))
        return NULL;
    struct strings names = {0};
    array_each (workflow, &workflows) {
        const char *path = value_get_text(*workflow, "path", "");
        const char *file = path_name(path);
        if (text_equal(file, name))
            return fetch_from(reader, arena_copy(arena, path, strlen(path) - strlen(file)), error);
        array_push(arena, &names, file);
    }
    error_choice(error, (struct position){0}, "workflow", name, names.items);
    error_wrap(error, "in %s", reader->github->site.repository);
    return NULL;
}

static const struct value *load_workflow(struct reader *reader, struct error *error)
{
    const struct source *source = reader->source;
    const struct value *root = fetch_from(reader, WORKFLOW_FOLDER, error);
    if (root || !is_hidden_or_absent(error))
        return root;
    if (error->cause == 404 && *source->commit)
        return fetch_as_listed(reader, error);
    /* A 404 is otherwise for a branch that has not been pushed. */
    if (!reader->checkout || (error->cause == 404 && !last_seen_commit(reader)))
        return NULL;
    const char *path = arena_format(reader->arena, "%s/" WORKFLOW_FOLDER "%s",
                                    reader->checkout->root, source->name);
    if (!file_exists(path))
        return NULL;
    terminal_print(reader->terminal, STYLE_DIM,
                   "The server does not show %s, so inputs are checked against your copy\n",
                   source->name);
    return document_load(reader->arena, path, error);
}

bool source_read(struct github *github, struct arena *arena, struct source *source,
                 struct terminal *terminal, struct error *error)
{
    SCOPED_CHECKOUT(checkout);
    struct reader reader = {github, arena, source, terminal};
    bool opened = checkout_open(arena, source->folder, &checkout, error);
    if (!opened && error->cause == CHECKOUT_UNREADABLE && !source->ref)
        return error_wrap(error, "name the branch with --ref");
    if (opened && checkout_remote(&checkout, &reader.remote) &&
        strcasecmp(reader.remote.repository ?: "", github->site.repository) == 0)
        reader.checkout = &checkout;
    if (!choose_ref(&reader, error) ||
        !(source->commit = source_commit_of(github, arena, source->ref, error)))
        return false;
    if (!source->tests_another)
        warn_of_differences(&reader);
    const struct value *root = load_workflow(&reader, error);
    return root && (source->workflow = workflow_read(arena, root, NULL, error));
}
