#include "matrix/choice/changes.h"

#include "base/buffer.h"
#include "base/data/document.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/project/override.h"

/* As in a workflow's `paths`, a pattern may start with !, and the last that matches decides. */
static bool is_listed(const struct strings *patterns, const char *file)
{
    bool listed = false;
    array_each (pattern, patterns) {
        bool negated = **pattern == '!';
        if (listed == negated && glob_match_path(*pattern + negated, file))
            listed = !negated;
    }
    return listed;
}

/* Whether the pattern may match some of the files under `folder`, and not others. */
static bool matches_part_of(const char *pattern, const char *folder)
{
    if (glob_match_path(pattern, folder))
        return false;
    SCOPED_ARENA(scratch);
    while (text_starts_with(pattern, "./"))
        pattern += strlen("./");
    struct strings wanted = text_split(&scratch, pattern, "/");
    struct strings parts = text_split(&scratch, folder, "/");
    for (size_t i = 0; i < wanted.count; i++) {
        if (i == parts.count || strstr(wanted.items[i], "**"))
            return true;
        if (!glob_match(wanted.items[i], parts.items[i]))
            break;
    }
    return false;
}

/* A changed submodule counts as all of its files, unless a pattern matches only some of them. */
static bool needs_file_list(const struct project *project, const char *submodule)
{
    array_each (pattern, &project->ignored_paths)
        if (**pattern == '!' && matches_part_of(*pattern + 1, submodule))
            return true;
    array_each (cell, &project->cells)
        array_each (filter, &cell->path_filters)
            array_each (pattern, &filter->patterns)
                if (matches_part_of(*pattern + (**pattern == '!'), submodule))
                    return true;
    return false;
}

static bool defines_cells(const struct project *project, const char *file)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, path_folder(&scratch, project->path), file);
    return glob_match_path(project->path, path) ||
           (project->matrix && project->matrix->at.file &&
            glob_match_path(project->matrix->at.file, path));
}

static const char *explain(struct arena *arena, const struct cell *cell, size_t file_count)
{
    if (!file_count)
        return "no file changed";
    SCOPED_BUFFER(list);
    array_each (filter, &cell->path_filters)
        array_each (pattern, &filter->patterns)
            buffer_join(&list, ", ", *pattern);
    return list.length ? arena_format(arena, "no changed file is among its paths: %s", list.bytes)
                       : "each changed file is ignored, or among the paths of other cells";
}

/* What the changes so far need of one cell. */
struct need {
    bool whole;
    struct strings suites;
};

/* Returns whether any of the cell's `paths` match the file. */
static bool add_need(struct arena *arena, const struct cell *cell, const char *file,
                     struct need *need)
{
    bool matched = false;
    array_each (filter, &cell->path_filters) {
        if (!is_listed(&filter->patterns, file))
            continue;
        matched = true;
        need->whole |= !filter->suite;
        if (filter->suite && text_index(filter->suite, need->suites.items) < 0)
            array_push(arena, &need->suites, filter->suite);
    }
    return matched;
}

const char *changes_overrides_name(const struct project *project, const char *path)
{
    array_each (file, &project->override_files->members)
        if (glob_match_path(file->key, path))
            return file->key;
    return NULL;
}

/* Reads each cell again, with the overrides as they were. False if that cannot be done. */
static bool add_override_needs(const struct project *project, const char *name,
                               const struct changed_file *file, struct need *need)
{
    SCOPED_ARENA(scratch);
    struct error error;
    const struct value *list =
        file->earlier ? document_parse(&scratch, file->earlier, file->earlier_length, name, &error)
                      : NULL;
    if (!list)
        return false;
    struct value *files = value_copy(&scratch, project->override_files);
    struct cell_source source = *project->source;
    value_put(&scratch, files, name, list);
    source.variables = 0;
    if (!(source.root = overrides_gather(&scratch, project->root, files, &error)))
        return false;
    struct cell before;
    array_each (cell, &project->cells) {
        struct combination combination = {cell->matrix, cell->matrix};
        if (cell->shard <= 1 && !cell_read(&scratch, &source, &combination, &before, &error))
            return false;
        need++->whole |= overrides_differ(&before, cell);
    }
    return true;
}

/* False if the file could matter to any cell. */
static bool add_needs(struct arena *arena, const struct project *project,
                      const struct changed_file *file, struct need *needs)
{
    if (defines_cells(project, file->path) ||
        (file->is_submodule && needs_file_list(project, file->path)))
        return false;
    const char *name = changes_overrides_name(project, file->path);
    if (name)
        return add_override_needs(project, name, file, needs);
    if (is_listed(&project->ignored_paths, file->path))
        return true;
    bool matched = false;
    for (size_t i = 0; i < project->cells.count; i++)
        if (!(matched && needs[i].whole))
            matched |= add_need(arena, &project->cells.items[i], file->path, &needs[i]);
    return matched;
}

const char *changes_apply(struct arena *arena, struct project *project,
                          const struct changes *changes)
{
    struct need *need = arena_new_array(arena, struct need, project->cells.count);
    array_each (file, changes)
        if (!add_needs(arena, project, file, need))
            return file->path;
    array_each (cell, &project->cells) {
        need->whole |= cell->settings.enabled == ENABLED_ALWAYS;
        if (!need->whole && need->suites.count)
            cell_keep_suites(arena, cell, &need->suites);
        else if (!need->whole && !cell->dropped)
            cell->dropped = explain(arena, cell, changes->count);
        need++;
    }
    return NULL;
}
