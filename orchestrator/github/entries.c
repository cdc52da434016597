#include "orchestrator/github/entries.h"

#include "matrix/choice/choose.h"
#include "orchestrator/github/contract.h"

/* Where a cell runs if its project does not say. */
#define DEFAULT_RUNNER "ubuntu-latest"

static struct value *runs_on(struct arena *arena, const struct placement *placement)
{
    struct value *labels = value_from_strings(arena, &placement->labels);
    if (!placement->group) {
        if (!labels->items.count)
            value_append(arena, labels, value_string(arena, DEFAULT_RUNNER));
        return labels;
    }
    struct value *map = value_map(arena);
    value_put_text(arena, map, "group", placement->group);
    if (labels->items.count)
        value_put(arena, map, "labels", labels);
    return map;
}

/* What a job needs to start. `planned` is its cell or build as contract_plan has it. */
static void put_job(struct arena *arena, struct value *map, const struct value *planned,
                    const struct placement *placement, double timeout_minutes)
{
    value_put(arena, map, "id", value_get(planned, "id"));
    value_put(arena, map, "job", value_get(planned, "job"));
    value_put(arena, map, "runs-on", runs_on(arena, placement));
    value_put(arena, map, "container", placement->container ?: value_string(arena, ""));
    value_put_number(arena, map, "timeout-minutes", timeout_minutes);
    value_put_flag(arena, map, "optional", value_get_flag(planned, "optional"));
}

static struct value *entry_of(struct arena *arena, const struct cell *cell, struct value *facts)
{
    struct value *entry = value_map(arena);
    value_put_all(arena, entry, cell->matrix);
    value_put(arena, entry, CHOOSE_ENTRY_KEY, facts);
    return entry;
}

static struct value *describe(struct arena *arena, const struct cell *cell,
                              const struct value *planned)
{
    struct value *map = value_map(arena);
    value_put_text(arena, map, "name", cell->name);
    put_job(arena, map, planned, &cell->placement, contract_timeout_minutes(cell));
    value_put_text(arena, map, "build", value_get_text(planned, "build", NULL));
    value_put_text(arena, map, "device", device_kind_names[cell->settings.device]);
    value_put_number(arena, map, "devices", cell->settings.devices);
    value_put_text(arena, map, "shard", cell_shard_text(arena, cell));
    struct strings suites = cell_suite_names(arena, cell);
    if (cell->lacks_suites)
        value_put(arena, map, "suites", value_from_strings(arena, &suites));
    return map;
}

struct value *entries_list(struct arena *arena, const struct project *project,
                           const struct cells *cells, struct error *error)
{
    if (cells->count > EXPAND_CELL_LIMIT) {
        error_at(error, (struct position){project->path},
                 "%zu cells are chosen, shards included; GitHub's limit is %d", cells->count,
                 EXPAND_CELL_LIMIT);
        return NULL;
    }
    const struct value *planned = value_get(contract_plan(arena, project, cells, NULL), "cells");
    struct value *list = value_list(arena);
    array_each (cell, cells) {
        const struct member *taken = value_member(cell->matrix, CHOOSE_ENTRY_KEY);
        if (taken) {
            error_at(error, taken->at, "gridci needs the key '%s' itself; rename it", taken->key);
            return NULL;
        }
        struct value *facts = describe(arena, cell, planned->items.items[list->items.count]);
        value_append(arena, list, entry_of(arena, cell, facts));
    }
    return list;
}

struct value *entries_of_builds(struct arena *arena, const struct project *project,
                                const struct cells *cells)
{
    struct build_groups groups = build_group_cells(arena, cells);
    struct value *list = value_list(arena);
    if (!groups.count)
        return list;
    const struct value *builds = value_get(contract_plan(arena, project, cells, NULL), "builds");
    array_each (group, &groups) {
        const struct value *planned = builds->items.items[list->items.count];
        const struct cell *first = group->cells.items[0];
        for (size_t i = project->cells.count; i--;)
            first =
                project->cells.items[i].build == group->build ? &project->cells.items[i] : first;
        struct value *facts = value_map(arena);
        value_put_text(arena, facts, "name", group->build->name);
        put_job(arena, facts, planned, &group->build->placement,
                contract_build_timeout_minutes(group->build));
        value_put(arena, facts, "cells", value_get(planned, "cells"));
        value_append(arena, list, entry_of(arena, first, facts));
    }
    return list;
}
