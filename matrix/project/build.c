#include "matrix/project/build.h"

#include <strings.h>

#include "base/text.h"
#include "matrix/expr/field.h"
#include "matrix/project/reader.h"
#include "matrix/project/spec.h"
#include "results/run.h"

#define DEFAULT_NAME "default"

static bool read_keys(struct reader *reader, const struct value *written, struct cell_build *build)
{
    static const char *const keys[] = {"name", "runs-on", "container", "env", "outputs", NULL};
    struct arena *arena = reader->arena;
    struct error *error = reader->error;
    const struct value *map = reader_evaluate(reader, written, keys);
    *build = (struct cell_build){DEFAULT_NAME, written->at};
    reader->steps = &build->steps;
    if (!map || !field_text(arena, value_get(map, "name"), "name", &build->name, error) ||
        !placement_read(arena, value_get(map, "runs-on"), value_get(map, "container"),
                        &build->placement, error) ||
        !field_variables(arena, value_get(map, "env"), "env", &build->env, error) ||
        !field_strings(arena, value_get(map, "outputs"), "outputs", &build->outputs, error))
        return false;
    array_each (output, &build->outputs)
        if (**output == '/')
            return error_at(error, value_get(map, "outputs")->at,
                            "an output is a path from the project's folder, not %.200s", *output);
    return reader_each(reader, written, "steps", step_read_build);
}

bool build_merge(struct reader *reader, const struct value *map)
{
    struct arena *arena = reader->arena;
    const struct value *written = value_get(map, "build");
    if (!field_is_given(written))
        return true;
    if (written->type == VALUE_BOOLEAN && !written->boolean) {
        reader->build = NULL;
        return true;
    }
    if (!spec_check(arena, written, &build_spec, NULL, reader->error))
        return false;
    if (reader->checking)
        return read_keys(reader, written, arena_new(arena, struct cell_build));

    const struct value *earlier = value_get(reader->build, "env");
    const struct value *env = value_get(written, "env");
    reader->build = reader->build ?: value_map(arena);
    reader->build->at = written->at;
    value_put_all(arena, reader->build, written);
    if (earlier && env && earlier->type == VALUE_MAP && env->type == VALUE_MAP) {
        struct value *merged = value_copy(arena, earlier);
        value_put_all(arena, merged, env);
        value_put(arena, reader->build, "env", merged);
    }
    return true;
}

bool build_read(struct reader *reader)
{
    if (!reader->build)
        return true;
    struct cell_build *build = arena_new(reader->arena, struct cell_build);
    reader->cell->build = build;
    return read_keys(reader, reader->build, build) &&
           ((build->steps.count && build->outputs.count) ||
            error_at(reader->error, build->at, "the build of the cell '%s' has no %s",
                     reader->cell->name, build->steps.count ? "outputs" : "steps"));
}

static struct value *describe_step(struct arena *arena, const struct step *step)
{
    struct value *map = value_map(arena);
    value_put_text(arena, map, "run", step->script);
    value_put_text(arena, map, "folder", step->folder);
    value_put(arena, map, "env", step->env ?: value_map(arena));
    value_put_number(arena, map, "timeout", step->timeout);
    value_put_number(arena, map, "retries", step->retries);
    value_put_number(arena, map, "blame", step->blame);
    return map;
}

static struct value *describe(struct arena *arena, const struct cell_build *build)
{
    struct value *runs_on = value_from_strings(arena, &build->placement.labels);
    value_append(arena, runs_on, value_string(arena, build->placement.group));
    struct value *steps = value_list(arena);
    array_each (step, &build->steps)
        value_append(arena, steps, describe_step(arena, step));
    struct value *map = value_map(arena);
    value_put_text(arena, map, "name", build->name);
    value_put(arena, map, "runs-on", runs_on);
    value_put(arena, map, "container", build->placement.container ?: &value_null);
    value_put(arena, map, "env", build->env ?: value_map(arena));
    value_put(arena, map, "steps", steps);
    value_put(arena, map, "outputs", value_from_strings(arena, &build->outputs));
    return map;
}

static bool check_same(const struct cell *first, const struct cell *second, struct error *error)
{
    SCOPED_ARENA(scratch);
    const struct value *one = describe(&scratch, first->build);
    const struct value *other = describe(&scratch, second->build);
    array_each (key, &one->members)
        if (!matrix_values_equal(key->value, value_get(other, key->key)))
            return error_at(error, second->build->at,
                            "the cells '%s' and '%s' share the build '%s', but differ in its %s; "
                            "put what differs into its name",
                            first->name, second->name, first->build->name, key->key);
    return true;
}

bool build_share(const struct cells *earlier, struct cell *cell, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *id = cell->build ? build_id(&scratch, cell->build) : NULL;
    array_each (other, earlier) {
        if (!id || !other->build || other->shard > 1 ||
            strcasecmp(build_id(&scratch, other->build), id) != 0)
            continue;
        if (!check_same(other, cell, error))
            return false;
        cell->build = other->build;
        break;
    }
    return true;
}

const char *build_id(struct arena *arena, const struct cell_build *build)
{
    return arena_format(arena, "build+%s", text_slug(arena, build->name));
}

struct build_groups build_group_cells(struct arena *arena, const struct cells *cells)
{
    struct build_groups groups = {0};
    array_each (cell, cells) {
        if (!cell->build)
            continue;
        size_t index = 0;
        while (index < groups.count && groups.items[index].build != cell->build)
            index++;
        if (index == groups.count)
            array_push(arena, &groups, {cell->build});
        array_push(arena, &groups.items[index].cells, cell);
    }
    return groups;
}
