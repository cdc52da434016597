#include "orchestrator/init/features.h"

#include "base/data/document.h"
#include "base/data/json.h"
#include "base/data/yaml_write.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/field.h"
#include "orchestrator/init/generated.h"
#include "orchestrator/init/placeholders.h"
#include "orchestrator/init/static_cells.h"

static const char build_jobs_template[] = {
#include "orchestrator/init/templates/build_jobs.yml.bytes"
};

/* Finds the key at the top level or in any platform, even one that matches no cell; or NULL. */
static const struct member *find_key(const struct project *project, const char *key)
{
    const struct member *found = value_member(project->source->root, key);
    array_each (platform, value_get_items(project->source->root, "platforms"))
        found = found ?: value_member(*platform, key);
    return found && field_is_given(found->value) ? found : NULL;
}

/* A JSON string in which all that is special to YAML or to an expression is escaped. */
static const char *quote_label(struct arena *arena, const char *label)
{
    SCOPED_BUFFER(text);
    for (const char *c = json_text(arena, value_string(arena, label)); *c; c++)
        buffer_format(&text, strchr(":#'{}", *c) ? "\\u%04x" : "%c", *c);
    return buffer_keep(&text, arena);
}

/* An expression for a run that another label started; NULL if the project uses no labels. */
static const char *is_unrelated(struct arena *arena, const struct project *project)
{
    SCOPED_BUFFER(list);
    struct strings labels = project_labels(arena, project);
    array_each (label, &labels)
        buffer_join(&list, ",", quote_label(arena, *label));
    return labels.count ? arena_format(arena,
                                       "github.event.action == 'labeled' && "
                                       "!contains(fromJSON('[%s]'), github.event.label.name)",
                                       list.bytes)
                        : NULL;
}

void features_fill(struct arena *arena, const struct project *project, struct value *placeholders)
{
    const struct value *inputs = value_get(project->source->root, "inputs");
    if (inputs && inputs->members.count)
        value_put_text(arena, placeholders, "INPUTS", yaml_text(arena, inputs));
    if (value_get(placeholders, "FIRST"))
        value_put_text(arena, placeholders, "UNRELATED", is_unrelated(arena, project));
    if (find_key(project, "optional"))
        value_put_text(arena, placeholders, "OPTIONAL", "yes");
    if (find_key(project, "build") && !value_get(placeholders, "ENTRIES"))
        value_put_text(arena, placeholders, "BUILDS",
                       placeholders_fill(arena, build_jobs_template, placeholders));
}

struct workflow_file {
    const char *path, *text;
    struct saved_options saved;
};

static bool find_in(struct arena *arena, const char *root, const struct project *project,
                    struct workflow_file *file)
{
    const char *own = path_absolute(arena, project->path);
    struct strings names = {0};
    glob_paths(arena, root, ".github/workflows/gridci-*.yml", false, &names);
    array_each (name, &names) {
        SCOPED_BUFFER(text);
        *file = (struct workflow_file){path_join(arena, root, *name)};
        if (!document_read_text(file->path, &text, &(struct error){0}))
            continue;
        file->text = buffer_keep(&text, arena);
        generated_read_options(arena, file->text, &file->saved);
        if (strstr(file->text, "--github-output --out .gridci/plan") &&
            text_equal(path_join(arena, root, file->saved.config ?: PROJECT_FILE), own))
            return true;
    }
    return false;
}

static bool find_workflow(struct arena *arena, const struct project *project,
                          struct workflow_file *file)
{
    for (const char *folder = project->folder;; folder = path_folder(arena, folder)) {
        if (find_in(arena, folder, project, file))
            return true;
        if (strlen(folder) == 1 || file_exists(path_join(arena, folder, ".git")))
            return false;
    }
}

static void warn_outdated(struct warnings *warnings, const struct workflow_file *file,
                          struct position at, const char *what)
{
    warn_at(warnings, at, "%s was written without %s; run gridci init --update",
            path_to_display(file->path), what);
}

static void check_inputs(const struct value *inputs, const struct workflow_file *file,
                         struct warnings *warnings)
{
    struct arena *arena = warnings->arena;
    const struct value *root =
        document_parse(arena, file->text, strlen(file->text), file->path, &(struct error){0});
    const struct value *declared =
        value_get(value_get(value_get(root, "on"), "workflow_dispatch"), "inputs");
    array_each (input, &inputs->members) {
        const struct value *there = value_get(declared, input->key) ?: &value_null;
        if (!text_equal(json_text(arena, input->value), json_text(arena, there)))
            warn_outdated(warnings, file, input->at, "this input as it is now");
    }
}

static void check_static_cells(const struct project *project, const struct workflow_file *file,
                               struct warnings *warnings)
{
    const char *name = static_cells_find_missing(warnings->arena, project, file->text);
    if (name)
        warn_outdated(warnings, file, (struct position){project->path},
                      arena_format(warnings->arena, "the cell '%s' as it is now", name));
}

void features_warn(const struct project *project, struct warnings *warnings)
{
    struct arena *arena = warnings->arena;
    const struct member *build = find_key(project, "build");
    const struct member *optional = find_key(project, "optional");
    const struct value *inputs = value_get(project->source->root, "inputs");
    struct strings labels = project_labels(arena, project);
    struct workflow_file file;
    if (!find_workflow(arena, project, &file))
        return;
    if (file.saved.static_cells)
        check_static_cells(project, &file, warnings);
    if (build && !file.saved.static_cells && !strstr(file.text, "gridci-runner build"))
        warn_outdated(warnings, &file, build->at, "jobs for builds, so each cell makes its own");
    if (optional && !strstr(file.text, "matrix.gridci.optional"))
        warn_outdated(warnings, &file, optional->at, "optional cells, so they fail its check");
    if (inputs)
        check_inputs(inputs, &file, warnings);
    array_each (label, &labels)
        if (strstr(file.text, "pull_request:") && !strstr(file.text, quote_label(arena, *label)))
            warn_outdated(
                warnings, &file, (struct position){project->path},
                arena_format(arena, "the label '%s', so adding that starts no run", *label));
}
