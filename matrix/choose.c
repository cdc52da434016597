#include "matrix/choose.h"

#include "base/json.h"
#include "base/text.h"
#include "matrix/coerce.h"
#include "matrix/template.h"

static bool test_cell(struct arena *arena, const struct cell *cell, const struct strings *only,
                      bool *holds, struct error *error)
{
    *holds = true;
    array_each (text, only) {
        struct value *written = value_string(arena, *text);
        written->at.file = "--only";
        struct scope scope = {cell->contexts, cell->folder};
        const struct value *condition = template_from_condition(arena, written, error);
        const struct value *result = template_evaluate(arena, condition, &scope, error);
        if (!result)
            return false;
        *holds = *holds && coerce_boolean(result);
    }
    return true;
}

bool choose_cells(struct arena *arena, const struct project *project, const struct strings *only,
                  struct cells *chosen, struct error *error)
{
    array_each (cell, &project->cells) {
        bool holds;
        if (!test_cell(arena, cell, only, &holds, error))
            return false;
        if (holds)
            array_push(arena, chosen, *cell);
    }
    return true;
}

static const struct cell *refuse(const struct cells *cells, const char *reason, struct error *error)
{
    SCOPED_BUFFER(list);
    array_each (cell, cells) {
        if (list.length + strlen(cell->name) > sizeof error->message - 512) {
            buffer_format(&list, "\n  and %td more", cells->items + cells->count - cell);
            break;
        }
        buffer_format(&list, "\n  %s", cell->name);
    }
    error_set(error, STATUS_USAGE, "%s%s", reason, buffer_text(&list));
    return NULL;
}

static bool has_same_values(struct arena *arena, const struct value *a, const struct value *b)
{
    array_each (member, &a->members) {
        const struct value *other = value_get(b, member->key);
        if (!other || !text_equal(json_text(arena, member->value), json_text(arena, other)))
            return false;
    }
    return a->members.count == b->members.count;
}

static const struct cell *choose_by_values(struct arena *arena, const struct project *project,
                                           const char *json, struct error *error)
{
    const struct value *values =
        json_parse(arena, json, strlen(json), (struct position){.file = "--cell"}, error);
    if (!values)
        return NULL;
    array_each (cell, &project->cells)
        if (has_same_values(arena, cell->matrix, values))
            return cell;
    struct cell *cell = arena_new(arena, struct cell);
    struct combination combination = {values, values};
    return project_read_cell(arena, project, &combination, cell, error) ? cell : NULL;
}

static struct cells cells_named(struct arena *arena, const struct cells *cells, const char *name)
{
    struct cells named = {0};
    array_each (cell, cells)
        if (text_equal(cell->name, name))
            array_push(arena, &named, *cell);
    return named;
}

const struct cell *choose_one(struct arena *arena, const struct project *project,
                              const struct cells *cells, const char *wanted, struct error *error)
{
    if (!cells->count)
        return refuse(&project->cells, "--only matches none of these cells:", error);
    if (!wanted)
        return cells->count == 1
                   ? cells->items
                   : refuse(cells, "choose one of these cells with --cell NAME:", error);

    struct cells named = cells_named(arena, cells, wanted);
    if (named.count == 1)
        return named.items;
    /* toJSON(matrix) is null in a job without a matrix. */
    if (*text_trim(arena, wanted) == '{' || text_equal(wanted, "null"))
        return choose_by_values(arena, project, wanted, error);
    const char *reason =
        named.count ? arena_format(arena,
                                   "%zu cells are named '%.200s'; give --cell the matrix "
                                   "values as JSON. The cells are:",
                                   named.count, wanted)
                    : arena_format(arena, "no cell is named '%.200s'; the cells are:", wanted);
    return refuse(cells, reason, error);
}

const char *choose_argument(struct arena *arena, const struct project *project,
                            const struct cell *cell)
{
    struct cells named = cells_named(arena, &project->cells, cell->name);
    if (named.count != 1 || !has_same_values(arena, named.items->matrix, cell->matrix))
        return json_text(arena, cell->matrix);
    return project->cells.count > 1 ? cell->name : NULL;
}
