/* Warnings about likely mistakes in a valid project file. */
#include "base/data/json.h"
#include "base/text.h"
#include "matrix/expr/template.h"
#include "matrix/project/project.h"

static bool any_cell_has(const struct project *project, const struct value *platform)
{
    array_each (cell, &project->cells)
        array_each (entry, &cell->platforms)
            if (*entry == platform)
                return true;
    return false;
}

/* `value` may be NULL. */
static bool depends_on_event(const struct value *value)
{
    SCOPED_ARENA(scratch);
    const char *text = json_text(&scratch, value ?: &value_null);
    return strstr(text, "github.") || strstr(text, "inputs.") || strstr(text, "inputs[");
}

/* The keys of the matrix that the file's expressions name. Their syntax was checked on loading. */
static struct values check_expressions(const struct cell_source *source, struct warnings *warnings)
{
    struct arena *arena = warnings->arena;
    struct usage usage = {.arena = arena};
    struct scope scope = {source->contexts, .usage = &usage};
    struct error none;
    array_each (member, &source->root->members) {
        template_check(member->value, &scope, &none);
        array_each (entry, &member->value->items) {
            const struct value *condition = value_get(*entry, "if");
            warn_about_condition(warnings, condition);
            if (condition)
                template_check(template_from_condition(arena, condition, &none), &scope, &none);
        }
    }
    return usage.matrix_keys;
}

static void warn_about_windows(const struct project *project, struct warnings *warnings)
{
    array_each (cell, &project->cells) {
        if (!text_equal(placement_other_system(&cell->placement) ?: "", "Windows"))
            continue;
        warn_at(warnings, value_get(project->root, "runs-on")->at,
                "'%s' is for Windows, where gridci does not run; exclude such cells", cell->name);
        return;
    }
}

void project_warn(const struct project *project, struct warnings *warnings)
{
    struct arena *arena = warnings->arena;
    struct combinations combinations = {0};
    if (project->matrix) {
        warn_about_numbers(warnings, project->matrix);
        expand_matrix(arena, project->matrix, &combinations, warnings, &(struct error){0});
    }
    const struct value *name = project->bare_matrix ? NULL : value_get(project->root, "name");
    const struct value *name_source = name              ? name
                                      : project->matrix ? project->matrix
                                                        : project->root;
    struct value *names = value_map(arena);
    array_each (cell, &project->cells)
        warn_about_same_name(warnings, names, cell->name, name_source->at);
    if (project->bare_matrix)
        return;
    warn_about_windows(project, warnings);

    struct values keys = check_expressions(project->source, warnings);
    if (depends_on_event(value_get(project->root, "matrix")))
        return;
    warn_about_missing_keys(warnings, &keys, &combinations);
    array_each (platform, value_get_items(project->root, "platforms"))
        if (!any_cell_has(project, *platform) && !depends_on_event(value_get(*platform, "if")))
            warn_at(warnings, (*platform)->at, "no cell matches this platform");
}
