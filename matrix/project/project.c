#include "matrix/project/project.h"

#include <strings.h>

#include "base/data/document.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/field.h"
#include "matrix/expr/template.h"
#include "matrix/project/build.h"
#include "matrix/project/override.h"
#include "matrix/project/reader.h"

#define OTHER_PROJECT_FILE "gridci.yaml"

const char *project_find(struct arena *arena)
{
    static const char *const names[] = {PROJECT_FILE, OTHER_PROJECT_FILE};
    for (const char *folder = path_absolute(arena, ".");; folder = path_folder(arena, folder)) {
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (file_exists(path_join(arena, folder, names[i])))
                return path_to_display(path_join(arena, folder, names[i]));
        if (strlen(folder) == 1 || file_exists(path_join(arena, folder, ".git")))
            return NULL;
    }
}

const char *project_name(struct arena *arena, const char *path)
{
    if (!path || !text_ends_with(path, "." PROJECT_FILE))
        return NULL;
    const char *file = path_name(path);
    size_t length = strlen(file) - strlen("." PROJECT_FILE);
    return length ? arena_copy(arena, file, length) : NULL;
}

/* The project's `matrix`: written in place, or the name of a file that holds only data. */
static const struct value *load_matrix(struct arena *arena, const struct project *project,
                                       const struct value *written, struct error *error)
{
    struct reader reader = {.arena = arena, .source = project->source};
    reader_start(&reader, &value_null);
    const struct value *matrix = template_evaluate(arena, written, &reader.scope, error);
    if (!matrix || matrix->type != VALUE_STRING)
        return matrix;

    const char *path = path_join(arena, path_folder(arena, project->path), matrix->text);
    if (file_exists(path))
        return document_load(arena, path, error);
    error_at(error, matrix->at, "the matrix file %s does not exist", path);
    return NULL;
}

static bool list_combinations(struct arena *arena, struct project *project,
                              struct combinations *combinations, struct error *error)
{
    const struct value *matrix = project->root;
    if (!project->bare_matrix) {
        const struct value *written = value_get(project->root, "matrix");
        if (!field_is_given(written)) {
            array_push(arena, combinations, {&value_null, &value_null});
            return true;
        }
        matrix = load_matrix(arena, project, written, error);
    }
    project->matrix = matrix;
    return matrix && expand_matrix(arena, matrix, combinations, NULL, error) &&
           (combinations->count || error_at(error, matrix->at, "every cell is excluded"));
}

static bool add_shards(struct arena *arena, struct project *project, const struct cell *whole,
                       struct error *error)
{
    int count = whole->settings.shards;
    for (int index = 1; index <= count; index++)
        array_push(arena, &project->cells,
                   count > 1 ? cell_shard(arena, whole, index, count) : *whole);
    return project->cells.count <= PROJECT_CELL_LIMIT ||
           error_at(error, whole->settings.given_at[SETTING_SHARDS],
                    "the shards make more than the limit of %d cells", PROJECT_CELL_LIMIT);
}

static bool open_source(struct arena *arena, struct project *project,
                        const struct project_options *options, struct error *error)
{
    const struct value *root = project->bare_matrix ? value_map(arena) : project->root;
    struct settings *settings = arena_new(arena, struct settings);
    struct cell_source *source = project->source = arena_new(arena, struct cell_source);
    *settings = options->settings;
    *source = (struct cell_source){.folder = project->folder, settings};
    project->override_files = value_map(arena);
    project->override_files->exact_keys = true;
    return (source->contexts = contexts_make(arena, project->folder, value_get(root, "inputs"),
                                             &options->trigger, error)) &&
           (source->root = overrides_gather(arena, root, project->override_files, error)) &&
           cell_read(arena, source, NULL, &(struct cell){0}, error) &&
           audit_project(arena, source->root, source->contexts, &project->audit, error);
}

static bool read_cells(struct arena *arena, struct project *project,
                       const struct project_options *options, struct error *error)
{
    struct combinations combinations = {0};
    const struct value *ignored =
        project->bare_matrix ? NULL : value_get(project->root, "paths-ignore");
    project->path = project->root->at.file;
    project->options = *options;
    project->folder = options->folder ?: path_absolute(arena, path_folder(arena, project->path));
    if (!open_source(arena, project, options, error) ||
        !field_strings(arena, ignored, "paths-ignore", &project->ignored_paths, error) ||
        !list_combinations(arena, project, &combinations, error))
        return false;
    array_each (combination, &combinations) {
        struct cell *cell = arena_new(arena, struct cell);
        if (!cell_read(arena, project->source, combination, cell, error) ||
            !build_share(&project->cells, cell, error) || !add_shards(arena, project, cell, error))
            return false;
    }
    return true;
}

bool project_load(struct arena *arena, const char *path, const struct project_options *options,
                  struct project *project, struct error *error)
{
    *project = (struct project){.root = document_load(arena, path, error)};
    return project->root && read_cells(arena, project, options, error);
}

bool project_read(struct arena *arena, const struct value *root,
                  const struct project_options *options, struct project *project,
                  struct error *error)
{
    bool is_project = value_get(root, "suites") || value_get(root, "matrix") ||
                      text_ends_with(root->at.file, PROJECT_FILE) ||
                      text_ends_with(root->at.file, OTHER_PROJECT_FILE);
    *project = (struct project){.root = root, .bare_matrix = !is_project};
    return read_cells(arena, project, options, error);
}

/* Cells whose names give one slug are told apart by their places in the matrix. */
const char *project_cell_slug(struct arena *arena, const struct project *project,
                              const struct cell *cell)
{
    SCOPED_ARENA(scratch);
    const char *slug = text_slug(arena, cell->name);
    size_t sharing = 0;
    size_t place = 0;
    for (size_t i = 0; project && i < project->cells.count; i++) {
        const struct cell *other = &project->cells.items[i];
        sharing += strcasecmp(text_slug(&scratch, other->name), slug) == 0;
        if (other->matrix == cell->matrix && other->shard == cell->shard)
            place = i + 1;
    }
    return sharing > 1 ? arena_format(arena, "%s+%zu", slug, place) : slug;
}

struct strings project_labels(struct arena *arena, const struct project *project)
{
    struct strings labels = {0};
    array_each (expr, &project->audit.labels) {
        array_each (cell, &project->cells) {
            const struct value *label = expr_evaluate(
                arena, *expr, &(struct scope){cell->contexts, cell->folder}, &(struct error){0});
            const char *text = label && value_is_scalar(label) ? coerce_text(arena, label) : "";
            if (*text && text_index(text, labels.items) < 0)
                array_push(arena, &labels, text);
        }
    }
    return labels;
}

static bool is_among(const struct override *override, const struct overrides *overrides)
{
    array_each (other, overrides)
        if (other->at.file == override->at.file && other->at.line == override->at.line &&
            other->at.column == override->at.column)
            return true;
    return false;
}

struct overrides project_expired_overrides(struct arena *arena, const struct project *project,
                                           double now)
{
    struct overrides expired = {0};
    array_each (cell, &project->cells)
        array_each (override, &cell->overrides)
            if (override_has_expired(override, now) && !is_among(override, &expired))
                array_push(arena, &expired, *override);
    return expired;
}
