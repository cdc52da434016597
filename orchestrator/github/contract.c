#include "orchestrator/github/contract.h"

#include <stdlib.h>

#include "base/text.h"

enum { JOB_NAME_LIMIT = 100 };

static const char *job_name(struct arena *arena, const struct project *project,
                            const struct cell *cell, const char *id)
{
    const char *name = cell->name;
    size_t sharing = text_equal(name, CONTRACT_JOB_PLAN) || text_equal(name, CONTRACT_JOB_VERDICT);
    array_each (other, &project->cells)
        sharing += text_equal(other->name, name);
    return sharing > 1 || strlen(name) > JOB_NAME_LIMIT ? arena_format(arena, "cell %s", id) : name;
}

struct value *contract_plan(struct arena *arena, const struct project *project,
                            const struct cells *cells, const char *commit)
{
    struct value *list = value_list(arena);
    array_each (cell, cells) {
        const char *id = project_cell_slug(arena, project, cell);
        struct value *entry = value_map(arena);
        value_put_text(arena, entry, "id", id);
        value_put_text(arena, entry, "job", job_name(arena, project, cell, id));
        value_put_text(arena, entry, "name", (cell->whole ?: cell)->name);
        value_put_text(arena, entry, "shard", cell_shard_text(arena, cell));
        value_put(arena, entry, "matrix",
                  cell->matrix->type == VALUE_MAP ? cell->matrix : value_map(arena));
        value_put(arena, entry, "runs-on", value_from_strings(arena, &cell->placement.labels));
        value_put_number(arena, entry, "queue-timeout", cell->settings.queue_timeout);
        value_put_number(arena, entry, "machine-retries", cell->settings.machine_retries);
        value_append(arena, list, entry);
    }
    struct value *plan = value_map(arena);
    value_put_number(arena, plan, "format", CONTRACT_PLAN_FORMAT);
    value_put_text(arena, plan, "commit", commit);
    value_put(arena, plan, "cells", list);
    return plan;
}

const char *contract_read_result_name(struct arena *arena, const char *name, int *attempt)
{
    if (!text_starts_with(name, CONTRACT_ARTIFACT_RESULT))
        return NULL;
    const char *id = name + strlen(CONTRACT_ARTIFACT_RESULT);
    const char *dash = strrchr(id, '-');
    /* Gitea may give no attempt at all. */
    if (!dash || dash == id || dash[1 + strspn(dash + 1, "0123456789")] || strlen(dash) > 6)
        return NULL;
    *attempt = (int)strtol(dash + 1, NULL, 10);
    return arena_copy(arena, id, (size_t)(dash - id));
}
