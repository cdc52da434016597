/* The project file that `gridci init` finds or writes. */
#include <limits.h>
#include <stdlib.h>

#include "base/data/document.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/project/prepare.h"
#include "orchestrator/init/detect.h"
#include "orchestrator/init/placeholders.h"
#include "orchestrator/init/state.h"

static const char project_template[] = {
#include "orchestrator/init/templates/project.yml.bytes"
};

/* The project file's path from the root. */
static const char *name_project(const struct init *init, struct error *error)
{
    struct arena *arena = init->arena;
    const char *config = init->request->config;
    if (!config && init->saved.config)
        config = path_join(arena, init->root, init->saved.config);
    if (!config && init->name)
        return arena_format(arena, "%s." PROJECT_FILE, init->name);
    if (!config)
        return file_exists(path_join(arena, init->root, "gridci.yaml")) ? "gridci.yaml"
                                                                        : PROJECT_FILE;
    char folder[PATH_MAX];
    const char *prefix = path_join(arena, init->root, "");
    const char *file = path_name(config);
    const char *path =
        realpath(path_folder(arena, config), folder) ? path_join(arena, folder, file) : "";
    if (!text_starts_with(path, prefix))
        error_set(error, STATUS_USAGE, "--config must be in a folder that exists within %s",
                  init->root);
    else if (strpbrk(path + strlen(prefix), "\r\n") || strstr(path + strlen(prefix), "${{"))
        error_set(error, STATUS_USAGE, "a workflow cannot name the file %s", config);
    else
        return path + strlen(prefix);
    return NULL;
}

/* The text of a new project file, from the request's workflow. */
static const char *import_project(struct init *init, const char *name, struct error *error)
{
    const char *const taken[] = {init_path(init, name), init_path(init, PREPARE_FILE)};
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        if (files_path_is_taken(taken[i])) {
            error_set(error, STATUS_USAGE, "--from would replace %s; move it away first", taken[i]);
            return NULL;
        }
    }
    struct from_request request = {init->request->from, init->request->job, init->root, name,
                                   value_get_text(init->placeholders, "BRANCH", "")};
    struct from_outcome imported;
    if (!from_workflow(init->arena, &request, &imported, error))
        return NULL;
    array_each (finding, &imported.findings)
        array_push(init->arena, &init->outcome->findings, *finding);
    init->outcome->omissions = imported.omissions;
    init->prepare = imported.prepare;
    init->saved.checkout |= imported.checkout;
    return imported.project;
}

/* The text of a new project file, from what is detected. Also fills in the Prepare action. */
static const char *detect_project(const struct init *init, const char *name)
{
    struct arena *arena = init->arena;
    const char *folder = path_folder(arena, path_join(arena, init->root, name));
    struct strings *findings = files_path_is_taken(init_path(init, name))
                                   ? &(struct strings){0}
                                   : &init->outcome->findings;
    detect_matrix(arena, folder, init->placeholders, findings);
    detect_tests(arena, folder, init->placeholders, findings);
    return placeholders_fill(arena, project_template, init->placeholders);
}

struct project_options init_project_options(const char *name)
{
    return (struct project_options){.trigger.event = name ? "workflow_dispatch" : "pull_request"};
}

bool init_add_project(struct init *init, struct project *project, struct error *error)
{
    const struct project_options options = init_project_options(init->name);
    struct arena *arena = init->arena;
    const char *name = name_project(init, error);
    if (!name)
        return false;
    value_put_text(arena, init->placeholders, "PROJECT", name);
    if (strchr(name, '/'))
        value_put_text(arena, init->placeholders, "FOLDER",
                       init_quoted(arena, path_folder(arena, name)));
    if (!text_equal(name, PROJECT_FILE))
        value_put_text(arena, init->placeholders, "CONFIG",
                       arena_format(arena, " --config %s", text_shell_quote(arena, name)));

    const char *text =
        init->request->from ? import_project(init, name, error) : detect_project(init, name);
    if (!text)
        return false;
    const struct init_file *file = files_add(arena, init->outcome, init->root, name, text);
    if (file->state == FILE_KEPT || init->request->update)
        return project_load(arena, file->path, &options, project, error);
    const struct value *root = document_parse(arena, text, strlen(text), file->path, error);
    return (root && project_read(arena, root, &options, project, error)) ||
           error_wrap(error, "in the project file that would be written");
}
