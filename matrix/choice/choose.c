#include "matrix/choice/choose.h"

#include "base/data/json.h"
#include "base/text.h"
#include "matrix/choice/only.h"
#include "matrix/expr/field.h"
#include "results/run.h"

void choose_enabled(struct arena *arena, struct project *project)
{
    array_each (cell, &project->cells) {
        struct position at = cell->settings.given_at[SETTING_ENABLED];
        if (cell->settings.enabled != ENABLED_FALSE || cell->dropped)
            continue;
        const char *event = value_get_text(value_get(cell->contexts, "github"), "event_name", "");
        cell->dropped =
            at.line ? arena_format(arena, "enabled is false on %s (%s:%d)", event, at.file, at.line)
                    : "enabled is false";
    }
}

bool choose_only(struct arena *arena, struct project *project, const struct strings *only,
                 struct error *error)
{
    struct candidates candidates = {0};
    array_each (cell, &project->cells) {
        struct value *cell_context = only_cell_context(arena, cell->name, &cell->placement);
        value_put_text(arena, cell_context, "device", device_kind_names[cell->settings.device]);
        value_put_number(arena, cell_context, "devices", cell->settings.devices);
        value_put_number(arena, cell_context, "shard", cell->shard ? cell->shard : 1);
        array_push(arena, &candidates,
                   {cell->contexts, cell_context, cell->folder, &cell->dropped});
    }
    return only_apply(arena, only, &candidates, error);
}

bool choose_listed(struct arena *arena, struct project *project, const char *json,
                   struct error *error)
{
    const struct value *list =
        json_parse(arena, json, strlen(json), (struct position){.file = "--cell"}, error);
    struct strings wanted = {0};
    if (!list || !field_strings(arena, list, "a cell", &wanted, error))
        return false;
    struct strings ids = {0};
    struct strings names = {0};
    array_each (cell, &project->cells) {
        const char *id = project_cell_slug(arena, project, cell);
        array_push(arena, &ids, id);
        array_push(arena, &names, cell->name);
        if (!cell->dropped && text_index(id, wanted.items) < 0 &&
            text_index(cell->name, wanted.items) < 0)
            cell->dropped = "--cell does not list it";
    }
    array_each (word, &wanted)
        if (text_index(*word, ids.items) < 0 && text_index(*word, names.items) < 0)
            return choose_refuse(
                arena_format(arena, "no cell has the id or name '%.200s'; the ids are:", *word),
                &ids, error);
    return true;
}

struct cells choose_remaining(struct arena *arena, const struct project *project)
{
    struct cells remaining = {0};
    array_each (cell, &project->cells)
        if (!cell->dropped)
            array_push(arena, &remaining, *cell);
    return remaining;
}

bool choose_refuse(const char *reason, const struct strings *names, struct error *error)
{
    SCOPED_BUFFER(list);
    array_each (name, names) {
        if (list.length + strlen(*name) > sizeof error->message - 512) {
            buffer_format(&list, "\n  and %td more", names->items + names->count - name);
            break;
        }
        buffer_format(&list, "\n  %s", *name);
    }
    return error_set(error, STATUS_USAGE, "%s%s", reason, buffer_text(&list));
}

static const struct cell *refuse(const struct cells *cells, const char *reason, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};
    array_each (cell, cells)
        array_push(&scratch, &names, cell->name);
    choose_refuse(reason, &names, error);
    return NULL;
}

/* The one cell that these are, or are the shards of; otherwise NULL. */
static const struct cell *single_cell(const struct cells *cells)
{
    if (cells->count < 2)
        return cells->items;
    const struct cell *whole = cells->items->whole;
    return whole == cells->items[cells->count - 1].whole ? whole : NULL;
}

/* The plan may have chosen only some of the cell's suites. */
static const struct cell *as_planned(struct arena *arena, const struct cell *cell,
                                     const struct value *entry)
{
    struct strings suites = value_get_strings(arena, entry, "suites");
    if (!suites.count)
        return cell;
    struct cell *narrowed = memcpy(arena_new(arena, struct cell), cell, sizeof *cell);
    cell_keep_suites(arena, narrowed, &suites);
    return narrowed;
}

static const struct cell *choose_by_values(struct arena *arena, const struct project *project,
                                           const char *json, struct error *error)
{
    const struct value *given =
        json_parse(arena, json, strlen(json), (struct position){.file = "--cell"}, error);
    if (!given)
        return NULL;
    const struct value *entry = value_get(given, CHOOSE_ENTRY_KEY);
    const char *shard = value_get_text(entry, "shard", NULL);
    const char *slug = value_get_text(entry, "id", NULL);
    struct value *values = given->type == VALUE_MAP ? value_map(arena) : value_copy(arena, given);
    array_each (member, &given->members)
        if (member->value != entry || entry->type != VALUE_MAP)
            value_put(arena, values, member->key, member->value);

    const struct cell *found = NULL;
    array_each (cell, &project->cells) {
        bool both_empty = !cell->matrix->members.count && !values->members.count;
        if ((!both_empty && !matrix_values_equal(cell->matrix, values)) ||
            (shard && !(cell->shard && text_equal(cell_shard_text(arena, cell), shard))))
            continue;
        /* A matrix may have the same values twice. */
        if (!found || (slug && text_equal(project_cell_slug(arena, project, cell), slug)))
            found = cell;
    }
    if (found)
        return as_planned(arena, found->whole && !shard ? found->whole : found, entry);
    if (shard)
        return refuse(&project->cells,
                      arena_format(arena, "no cell with these values has a shard %.20s:", shard),
                      error);
    struct cell *cell = arena_new(arena, struct cell);
    struct combination combination = {values, values};
    return cell_read(arena, project->source, &combination, cell, error) ? cell : NULL;
}

static struct cells cells_named(struct arena *arena, const struct cells *cells, const char *name)
{
    struct cells named = {0};
    array_each (cell, cells)
        if (text_equal(cell->name, name) || (cell->whole && text_equal(cell->whole->name, name)))
            array_push(arena, &named, *cell);
    return named;
}

/* An expression that gives nothing leaves spaces in a name, which its reader cannot see. */
static const char *name_as_spaced(struct arena *arena, const struct cells *cells, const char *typed)
{
    const char *wanted = text_single_spaced(arena, typed, " ");
    array_each (cell, cells) {
        const char *name = (cell->whole ?: cell)->name;
        if (text_equal(text_single_spaced(arena, name, " "), wanted))
            return name;
    }
    return typed;
}

const struct cell *choose_one(struct arena *arena, const struct project *project,
                              const struct cells *cells, const char *wanted, struct error *error)
{
    if (!cells->count)
        return refuse(&project->cells, "--only matches none of these cells:", error);
    if (!wanted)
        return single_cell(cells)
                   ? single_cell(cells)
                   : refuse(cells, "choose one of these cells with --cell NAME:", error);

    struct cells named = cells_named(arena, cells, wanted);
    if (!named.count)
        named = cells_named(arena, cells, name_as_spaced(arena, cells, wanted));
    if (single_cell(&named))
        return single_cell(&named);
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
    if (!single_cell(&named) || !matrix_values_equal(named.items->matrix, cell->matrix))
        return json_text(arena, cell->matrix);
    return single_cell(&project->cells) ? NULL : cell->name;
}

const char *choose_exact_argument(struct arena *arena, const struct project *project,
                                  const struct cell *cell)
{
    struct value *entry = value_map(arena);
    struct strings suites = cell_suite_names(arena, cell);
    value_put_text(arena, entry, "id", project_cell_slug(arena, project, cell));
    value_put_text(arena, entry, "shard", cell_shard_text(arena, cell));
    if (cell->lacks_suites)
        value_put(arena, entry, "suites", value_from_strings(arena, &suites));
    struct value *values = value_map(arena);
    value_put_all(arena, values, cell->matrix);
    value_put(arena, values, CHOOSE_ENTRY_KEY, entry);
    return json_text(arena, values);
}
