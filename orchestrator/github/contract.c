#include "orchestrator/github/contract.h"

#include <math.h>
#include <stdlib.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum { JOB_NAME_LIMIT = 100, USUAL_JOB_MINUTES = 360, MINUTES_TO_PREPARE = 60 };

static const char *job_name(struct arena *arena, const struct project *project,
                            const struct cell *cell, const char *id)
{
    const char *name = cell->name;
    size_t sharing = text_equal(name, CONTRACT_JOB_PLAN) ||
                     text_equal(name, CONTRACT_JOB_VERDICT) ||
                     text_equal(name, CONTRACT_JOB_SUMMARY);
    bool like_a_builds = text_equal(name, CONTRACT_JOB_READY) || text_starts_with(name, "build ");
    array_each (other, &project->cells)
        sharing += text_equal(other->name, name) + (like_a_builds && other->build);
    return sharing > 1 || strlen(name) > JOB_NAME_LIMIT ? arena_format(arena, "cell %s", id) : name;
}

static void put_limits(struct arena *arena, struct value *entry, const struct cell *cell)
{
    value_put_number(arena, entry, "queue-timeout", cell->settings.queue_timeout);
    value_put_number(arena, entry, "machine-retries", cell->settings.machine_retries);
}

static struct value *describe_build(struct arena *arena, const struct project *project,
                                    const struct build_group *group)
{
    const char *job = arena_format(arena, "build %s", group->build->name);
    struct value *ids = value_list(arena);
    bool optional = true;
    array_each (cell, &group->cells) {
        value_append(arena, ids, value_string(arena, project_cell_slug(arena, project, *cell)));
        optional &= (*cell)->settings.optional;
    }
    struct value *entry = value_map(arena);
    value_put_text(arena, entry, "id", build_id(arena, group->build));
    value_put_text(arena, entry, "job",
                   strlen(job) > JOB_NAME_LIMIT ? build_id(arena, group->build) : job);
    value_put(arena, entry, "cells", ids);
    value_put_flag(arena, entry, "optional", optional);
    put_limits(arena, entry, group->cells.items[0]);
    return entry;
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
        put_limits(arena, entry, cell);
        value_put_flag(arena, entry, "optional", cell->settings.optional);
        value_put_text(arena, entry, "build", cell->build ? build_id(arena, cell->build) : NULL);
        value_append(arena, list, entry);
    }
    struct value *builds = value_list(arena);
    struct build_groups groups = build_group_cells(arena, cells);
    array_each (group, &groups)
        value_append(arena, builds, describe_build(arena, project, group));
    struct value *plan = value_map(arena);
    value_put_number(arena, plan, "format", CONTRACT_PLAN_FORMAT);
    value_put_text(arena, plan, "commit", commit);
    value_put(arena, plan, "cells", list);
    if (groups.count)
        value_put(arena, plan, "builds", builds);
    return plan;
}

static const struct value *read_cells(struct arena *arena, const char *path, struct error *error)
{
    SCOPED_BUFFER(text);
    struct position at = {.file = path};
    const struct value *plan = file_read(path, SIZE_MAX, &text, error)
                                   ? json_parse(arena, buffer_text(&text), text.length, at, error)
                                   : NULL;
    const struct value *cells = value_get(plan, "cells");
    if (cells && cells->type == VALUE_LIST &&
        value_get_number(plan, "format", 0) == CONTRACT_PLAN_FORMAT)
        return cells;
    if (plan)
        error_at(error, at, "this is not a plan of format %d", CONTRACT_PLAN_FORMAT);
    return NULL;
}

bool contract_add_plan(struct arena *arena, const char *folder, const char **needs,
                       struct error *error)
{
    const struct value *given =
        json_parse(arena, *needs, strlen(*needs), (struct position){.file = "--needs"}, error);
    if (!given || given->type != VALUE_MAP)
        return given != NULL; /* whoever reads it says what is wrong */
    const char *path = path_join(arena, folder, CONTRACT_PLAN_FILE);
    struct value *outputs = value_map(arena);
    if (file_exists(path)) {
        const struct value *cells = read_cells(arena, path, error);
        if (!cells)
            return false;
        value_put(arena, outputs, "cells", cells);
    }
    struct value *job = value_map(arena);
    value_put_text(arena, job, "result",
                   value_get_text(value_get(given, CONTRACT_JOB_PLAN), "result",
                                  outputs->members.count ? "success" : "failure"));
    value_put(arena, job, "outputs", outputs);
    struct value *jobs = value_copy(arena, given);
    value_put(arena, jobs, CONTRACT_JOB_PLAN, job);
    *needs = json_text(arena, jobs);
    return true;
}

double contract_timeout_minutes(const struct cell *cell)
{
    double seconds = cell->settings.cell_timeout;
    return seconds > 0 ? ceil(seconds / 60) + MINUTES_TO_PREPARE : USUAL_JOB_MINUTES;
}

double contract_build_timeout_minutes(const struct cell_build *build)
{
    double seconds = 0;
    array_each (step, &build->steps)
        seconds += step->timeout * (step->retries + 1);
    return ceil(seconds / 60) + MINUTES_TO_PREPARE;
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
