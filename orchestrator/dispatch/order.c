#include "orchestrator/dispatch/order.h"

#include <ctype.h>

#include "base/document.h"
#include "base/json.h"
#include "base/text.h"
#include "matrix/workflow/inputs.h"
#include "orchestrator/git.h"
#include "orchestrator/github/contract.h"
#include "orchestrator/github/listing.h"

/* What workflows that expect to be dispatched by a program call an input that names the run. */
static const char *const nonce_inputs[] = {
    CONTRACT_INPUT_NONCE, "distinct_id", "correlation_id", "dispatch_id", "uuid", NULL,
};

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A checkout of some other repository says nothing of this run. */
static bool open_checkout(const struct github *github, struct arena *arena, const char *folder,
                          struct checkout *checkout, struct remote *remote)
{
    struct error ignored;
    return checkout_open(arena, folder, checkout, &ignored) && checkout_remote(checkout, remote) &&
           remote->repository && strcasecmp(remote->repository, github->site.repository) == 0;
}

/* `checkout` is NULL if there is none. */
static const char *default_ref(struct github *github, struct arena *arena,
                               const struct checkout *checkout, struct error *error)
{
    const char *branch = checkout ? checkout_branch(checkout) : NULL;
    if (checkout && !branch)
        error_set(error, STATUS_USAGE, "no branch is checked out; name one, or a tag, with --ref");
    if (checkout)
        return branch;
    const struct value *repository =
        github_get(github, arena, github_path(github, arena, "%s", ""), error);
    return repository ? value_get_text(repository, "default_branch", "main") : NULL;
}

static const char *find_commit(struct github *github, struct arena *arena, const char *ref,
                               struct error *error)
{
    struct github_call call = {
        .path = github_path(github, arena, "/commits?sha=%s&per_page=1&limit=1",
                            http_escape(arena, ref)),
        .needs = "contents: read",
        .not_found = arena_format(arena, "'%s' has not been pushed", ref),
        .arena = arena,
    };
    if (!github_send(github, &call, error))
        return NULL;
    const struct values *commits = &call.reply->items;
    const char *commit = commits->count ? value_get_text(commits->items[0], "sha", NULL) : NULL;
    if (!commit)
        error_set(error, STATUS_USAGE, "'%s' has no commit on %s", ref, github->site.host);
    return commit;
}

static void warn_of_differences(const struct checkout *checkout, const struct remote *remote,
                                const struct order *order, struct terminal *terminal)
{
    const char *local = checkout_commit(checkout, order->ref);
    if (!local)
        return;
    if (!text_equal(local, order->commit))
        terminal_print(terminal, STYLE_YELLOW, "Your %s is at %.7s, which %s: the run tests %.7s\n",
                       order->ref, local,
                       checkout_is_pushed(checkout, remote, local)
                           ? "is not where the server has it"
                           : "is not pushed",
                       order->commit);
    if (text_equal(local, checkout_commit(checkout, "HEAD") ?: "") && checkout_is_dirty(checkout))
        terminal_print(terminal, STYLE_YELLOW,
                       "The working tree has changes that the run will not see\n");
}

static bool choose_commit(struct github *github, struct arena *arena,
                          const struct order_request *request, struct terminal *terminal,
                          struct order *order, struct error *error)
{
    SCOPED_CHECKOUT(checkout);
    struct remote remote;
    bool local = open_checkout(github, arena, request->folder, &checkout, &remote);
    order->ref = request->ref ?: default_ref(github, arena, local ? &checkout : NULL, error);
    if (!order->ref || !(order->commit = find_commit(github, arena, order->ref, error)))
        return false;
    if (local)
        warn_of_differences(&checkout, &remote, order, terminal);
    return true;
}

/* The workflow's path in the repository. */
static const char *find_workflow(struct github *github, struct arena *arena, const char *name,
                                 struct error *error)
{
    struct github_listing listing = {github_path(github, arena, "/actions/workflows"), "workflows",
                                     .needs = "actions: read"};
    struct values workflows = {0};
    if (!github_list(github, arena, &listing, &workflows, error))
        return NULL;
    struct strings names = {0};
    array_each (workflow, &workflows) {
        const char *path = value_get_text(*workflow, "path", "");
        const char *state = value_get_text(*workflow, "state", "active");
        array_push(arena, &names, file_name(path));
        if (!text_equal(file_name(path), name))
            continue;
        if (text_equal(state, "active"))
            return path;
        error_set(error, STATUS_USAGE, "the workflow %s cannot run: it is %s", name, state);
        return NULL;
    }
    error_choice(error, (struct position){0}, "workflow", name, names.items);
    error_wrap(error, "on the default branch of %s", github->site.repository);
    return NULL;
}

static void decode_base64(const char *text, struct buffer *bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0;
    for (int count = 0; *text; text++) {
        const char *digit = strchr(digits, *text);
        if (!digit)
            continue;
        bits = bits << 6 | (unsigned)(digit - digits);
        if ((count += 6) >= 8)
            buffer_add_byte(bytes, (char)(bits >> (count -= 8)));
    }
}

/* As the run will see it, which the local file may not be. */
static const struct workflow *fetch_workflow(struct github *github, struct arena *arena,
                                             const struct order *order, struct error *error)
{
    const char *path = find_workflow(github, arena, order->workflow, error);
    if (!path)
        return NULL;
    struct github_call call = {
        .path = github_path(github, arena, "/contents/%.*s%s?ref=%s", (int)(file_name(path) - path),
                            path, http_escape(arena, order->workflow),
                            http_escape(arena, order->commit)),
        .needs = "contents: read",
        .not_found = arena_format(arena, "'%s' has no such file", order->ref),
        .arena = arena,
    };
    if (!github_send(github, &call, error))
        return NULL;
    SCOPED_BUFFER(text);
    decode_base64(value_get_text(call.reply, "content", ""), &text);
    const struct value *root = document_parse(arena, buffer_text(&text), text.length, path, error);
    return root ? workflow_read(arena, root, NULL, error) : NULL;
}

static bool shows_input(struct arena *arena, const char *run_name, const char *input)
{
    const char *wanted = arena_format(arena, "inputs.%s", input);
    for (const char *at = run_name; (at = strcasestr(at, wanted));) {
        at += strlen(wanted);
        if (!isalnum((unsigned char)*at) && *at != '_' && *at != '-')
            return true;
    }
    return false;
}

static const char *find_nonce_input(struct arena *arena, const struct workflow *workflow,
                                    const struct value *given)
{
    const struct value *declared = workflow_declared(workflow, EVENT_DISPATCH, "inputs");
    const char *run_name = value_get_text(workflow->root, "run-name", "");
    for (const char *const *name = nonce_inputs; *name; name++) {
        const struct member *input = value_member(declared, *name);
        if (input && !value_get(given, *name) && shows_input(arena, run_name, *name) &&
            text_equal(value_get_text(input->value, "type", "string"), "string"))
            return input->key;
    }
    return NULL;
}

const char *order_cells_input(struct arena *arena, const struct strings *cells)
{
    return json_text(arena, value_from_strings(arena, cells));
}

static bool add_choice(struct arena *arena, const struct workflow *workflow, struct value *inputs,
                       const char *option, const char *input, const char *text, struct error *error)
{
    if (!value_get(workflow_declared(workflow, EVENT_DISPATCH, "inputs"), input))
        return error_set(
            error, STATUS_USAGE,
            "%s needs a workflow with the input '%s', as 'gridci init' writes; %s has none", option,
            input, workflow->root->at.file);
    if (value_get(inputs, input))
        return error_set(error, STATUS_USAGE, "%s and -f %s=... set the same input", option, input);
    value_put_text(arena, inputs, input, text);
    return true;
}

static bool choose_inputs(struct arena *arena, const struct order_request *request,
                          const struct workflow *workflow, struct order *order, struct error *error)
{
    struct value *inputs = inputs_parse(arena, &request->fields, error);
    if (!inputs ||
        (request->cells.count &&
         !add_choice(arena, workflow, inputs, "choosing cells", CONTRACT_INPUT_CELLS,
                     order_cells_input(arena, &request->cells), error)) ||
        (request->tests.count &&
         !add_choice(arena, workflow, inputs, "--tests", CONTRACT_INPUT_TESTS,
                     text_join(arena, &request->tests, "\n"), error)))
        return false;

    const struct value *declared = workflow_declared(workflow, EVENT_DISPATCH, "inputs");
    order->inputs = inputs;
    order->nonce_input = find_nonce_input(arena, workflow, inputs);
    order->takes_cells = order->nonce_input && value_get(declared, CONTRACT_INPUT_CELLS) &&
                         value_get(declared, CONTRACT_INPUT_COMMIT);
    if (order->nonce_input)
        value_put_text(arena, inputs, order->nonce_input, "");
    return inputs_check_dispatch(arena, workflow, inputs, error);
}

bool order_prepare(struct github *github, struct arena *arena, const struct order_request *request,
                   struct terminal *terminal, struct order *order, struct error *error)
{
    *order = (struct order){.workflow = file_name(request->workflow ?: CONTRACT_WORKFLOW)};
    if (!choose_commit(github, arena, request, terminal, order, error))
        return false;
    const struct workflow *workflow = fetch_workflow(github, arena, order, error);
    return workflow && choose_inputs(arena, request, workflow, order, error);
}
