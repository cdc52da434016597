#include "orchestrator/init/init.h"

#include "base/data/document.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/project/prepare.h"
#include "orchestrator/git/git.h"
#include "orchestrator/init/features.h"
#include "orchestrator/init/named_workflows.h"
#include "orchestrator/init/placeholders.h"
#include "orchestrator/init/source.h"
#include "orchestrator/init/state.h"
#include "orchestrator/init/static_cells.h"

static const char test_template[] = {
#include "orchestrator/init/templates/test.yml.bytes"
};
static const char nightly_template[] = {
#include "orchestrator/init/templates/nightly.yml.bytes"
};
static const char retry_template[] = {
#include "orchestrator/init/templates/retry.yml.bytes"
};
static const char get_template[] = {
#include "orchestrator/init/templates/get.yml.bytes"
};
static const char prepare_template[] = {
#include "orchestrator/init/templates/prepare.yml.bytes"
};
static const char build_steps_template[] = {
#include "orchestrator/init/templates/build_steps.yml.bytes"
};

/* The files that an update replaces. The project file and the Prepare action are the user's. */
static const struct {
    const char *name, *template; /* both with placeholders */
    bool optional;               /* so that an update does not bring it back */
} generated[] = {
    {".github/workflows/@TEST_FILE@", test_template},
    {".github/workflows/@PREFIX@-nightly.yml", nightly_template, true},
    {".github/workflows/gridci-retry.yml", retry_template, true},
    {".github/actions/gridci/action.yml", get_template},
};
enum { FIRST_SHARED = 2 }; /* each project file has its own copy of the files before this index */
_Static_assert(COUNT_OF(generated) == GENERATED_FILES, "struct init has room for each");

static const char *default_branch(const struct checkout *checkout)
{
    struct remote remote;
    if (checkout_remote(checkout, &remote) && remote.default_branch)
        return remote.default_branch;
    if (checkout_commit(checkout, "refs/heads/main"))
        return "main";
    if (checkout_commit(checkout, "refs/heads/master"))
        return "master";
    return checkout_branch(checkout) ?: "main";
}

/* A folder that is in no repository yet is taken to become the root of one. */
static void find_root(struct init *init)
{
    struct arena *arena = init->arena;
    SCOPED_CHECKOUT(checkout);
    struct error error;
    bool opened = checkout_open(arena, ".", &checkout, &error);
    init->root = checkout.root ?: path_absolute(arena, ".");
    value_put_text(arena, init->placeholders, "BRANCH",
                   init_quoted(arena, opened ? default_branch(&checkout) : "main"));
    if (!opened && error.cause == CHECKOUT_UNREADABLE && !init->request->update)
        array_push(arena, &init->outcome->findings,
                   arena_format(arena, "no default branch, so main is used: %s", error.message));
}

static const char *generated_name(const struct init *init, size_t index)
{
    return text_trim(init->arena,
                     placeholders_fill(init->arena, generated[index].name, init->placeholders));
}

static bool has_any(const struct init *init, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        if (files_path_is_taken(init_path(init, generated_name(init, i))))
            return true;
    return false;
}

static bool read_earlier_files(struct init *init, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(generated); i++) {
        SCOPED_BUFFER(text);
        const char *path = init_path(init, generated_name(init, i));
        if (!files_path_is_taken(path))
            continue;
        if (!document_read_text(path, &text, error))
            return false;
        init->earlier[i] = buffer_keep(&text, init->arena);
        generated_read_options(init->arena, init->earlier[i], &init->saved);
    }
    value_put_text(init->arena, init->placeholders, "BRANCH", init->saved.branches);
    return true;
}

static bool find_source(struct init *init, struct error *error)
{
    const char *source = source_choose(init->arena, init->request->source, init->saved.source,
                                       init->request->origin, error);
    if (source == init->saved.source)
        init->outcome->kept_source = source;
    if (source)
        value_put_text(init->arena, init->placeholders, "SOURCE", init_quoted(init->arena, source));
    return source;
}

static void add_generated(const struct init *init, size_t first, size_t end, bool is_new)
{
    struct arena *arena = init->arena;
    for (size_t i = first; i < end; i++) {
        if (!is_new && !init->earlier[i] && generated[i].optional)
            continue;
        const char *text = generated_add_checksum(
            arena, placeholders_fill(arena, generated[i].template, init->placeholders));
        struct init_file *file =
            files_add(arena, init->outcome, init->root, generated_name(init, i), text);
        if (init->earlier[i])
            files_replace(arena, file, init->earlier[i], &init->saved);
    }
}

/* The project file, and its test and nightly workflows. */
static bool add_own_files(struct init *init, bool updating, struct project *project,
                          struct error *error)
{
    struct arena *arena = init->arena;
    const struct init_request *request = init->request;
    if (updating && !read_earlier_files(init, error))
        return false;
    if (!find_source(init, error) || !init_add_project(init, project, error))
        return false;
    if ((request->static_cells || init->saved.static_cells) &&
        !static_cells_fill(arena, project, init->placeholders, error))
        return false;
    if (file_exists(path_join(arena, init->root, ".gitmodules")))
        init->saved.checkout |= WITH_SUBMODULES;
    value_put_text(arena, init->placeholders, "CHECKOUT",
                   generated_checkout_inputs(arena, init->saved.checkout));
    value_put_text(arena, init->placeholders, "PAGES",
                   request->pages || init->saved.pages ? "yes" : NULL);
    features_fill(arena, project, init->placeholders);
    add_generated(init, 0, FIRST_SHARED, !request->update);
    return true;
}

static struct init for_name(const struct init *common, const char *name)
{
    struct init init = *common;
    init.name = name;
    init.placeholders = value_copy(init.arena, common->placeholders);
    named_workflows_fill(init.arena, name, init.placeholders);
    return init;
}

/* The request's options are for one project file. The other workflows keep their options. */
static bool update_others(const struct init *common, const struct strings *names,
                          struct error *error)
{
    const char *asked = common->request->name;
    struct init_request request = {
        .source = common->request->source, .origin = common->request->origin, .update = true};
    for (size_t i = 0; i <= names->count; i++) {
        struct init init = for_name(common, i ? names->items[i - 1] : NULL);
        init.request = &request;
        if (!text_equal(init.name ?: "", asked ?: "") && has_any(&init, 0, FIRST_SHARED) &&
            !add_own_files(&init, true, &(struct project){0}, error))
            return false;
    }
    return true;
}

/* All the workflows share some files, so adding one to those that are there is an update too. */
bool init_repository(struct arena *arena, const struct init_request *request,
                     struct init_outcome *outcome, struct error *error)
{
    *outcome = (struct init_outcome){0};
    struct init_request own = *request;
    struct init common = {arena, &own, .placeholders = value_map(arena), .outcome = outcome};
    struct strings names = {0};
    find_root(&common);
    if (!named_workflows_find(arena, common.root, request->name, &names, common.placeholders,
                              error))
        return false;
    struct init init = for_name(&common, request->name);
    if (request->update && !init.name && names.count && !has_any(&init, 0, FIRST_SHARED))
        init = for_name(&common, own.name = names.items[0]);
    if (request->update && !has_any(&init, 0, COUNT_OF(generated)))
        return error_set(error, STATUS_USAGE,
                         "there is nothing to update: %s has none of gridci's workflows",
                         init.root);

    bool updating =
        request->update || (init.name && has_any(&init, FIRST_SHARED, COUNT_OF(generated)));
    if (!add_own_files(&init, updating, &outcome->project, error) ||
        (updating && !update_others(&common, &names, error)))
        return false;
    value_put_text(arena, init.placeholders, "BUILD_STEPS",
                   placeholders_fill(arena, build_steps_template, init.placeholders));
    add_generated(&init, FIRST_SHARED, COUNT_OF(generated), !updating);
    files_add(arena, outcome, init.root, PREPARE_FILE,
              init.prepare ?: placeholders_fill(arena, prepare_template, init.placeholders));
    return files_write(arena, outcome, request->force, error);
}
