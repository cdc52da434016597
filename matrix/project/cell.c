#include "matrix/project/cell.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/field.h"
#include "matrix/expr/template.h"
#include "matrix/project/health_checks.h"
#include "matrix/project/reader.h"
#include "matrix/project/spec.h"

static bool apply_settings(struct reader *reader, const struct value *map)
{
    if (!reader_settings(reader, map, &reader->cell->settings))
        return false;
    if (value_get(map, "env"))
        reader_set_env(reader, reader->cell->settings.env);
    return true;
}

static bool read_platform(struct reader *reader, const struct value *entry)
{
    array_push(reader->arena, &reader->cell->platforms, entry);
    return spec_check(reader->arena, entry, &platform_spec, NULL, reader->error) &&
           apply_settings(reader, entry) && reader_paths(reader, entry, NULL) &&
           build_merge(reader, entry);
}

/* As on GitHub, a name with an expression stands as it is, and any other gets the cell's values. */
static bool read_name(struct reader *reader, const struct value *written, const struct value *value,
                      const struct combination *combination)
{
    const char *name = NULL;
    if (!field_text(reader->arena, value, "name", &name, reader->error))
        return false;
    if (combination && !(name && template_has_expressions(written)))
        name = expand_name(reader->arena, name ? name : CELL_DEFAULT_NAME, combination);
    reader->cell->name = name;
    return true;
}

static bool read_top_level(struct reader *reader, const struct value *root,
                           const struct combination *combination)
{
    static const char *const keys[] = {"name",      "runs-on", "container", "activate",
                                       "artifacts", "secrets", NULL};
    struct cell *cell = reader->cell;
    const struct value *top = reader_evaluate(reader, variables_defer(reader, root), keys);
    return top && read_name(reader, value_get(root, "name"), value_get(top, "name"), combination) &&
           placement_read(reader->arena, value_get(top, "runs-on"), value_get(top, "container"),
                          &cell->placement, reader->error) &&
           step_read_activate(reader, top, &cell->activate) &&
           field_strings(reader->arena, value_get(top, "artifacts"), "artifacts", &cell->artifacts,
                         reader->error) &&
           field_strings(reader->arena, value_get(top, "secrets"), "secrets", &cell->secrets,
                         reader->error);
}

static bool check_health_policies(struct reader *reader, const struct value *map)
{
    const struct value *policies = value_get(map, "health-checks");
    return !policies || policies->type != VALUE_MAP ||
           health_checks_validate(reader->arena, policies, &reader->cell->checks, reader->error);
}

bool cell_read(struct arena *arena, struct cell_source *source,
               const struct combination *combination, struct cell *cell, struct error *error)
{
    const struct value *root = source->root;
    *cell = (struct cell){.folder = source->folder, .settings = settings_defaults};
    cell->matrix = combination ? combination->values : NULL;
    struct reader reader = {.arena = arena, .cell = cell, .source = source, .error = error};
    reader_start(&reader, cell->matrix);
    cell->contexts = reader.contexts;

    if (!spec_check(arena, root, &project_spec, NULL, error) || !apply_settings(&reader, root) ||
        !build_merge(&reader, root) || !reader_each(&reader, root, "platforms", read_platform))
        return false;
    settings_apply(arena, &cell->settings, source->options);
    return read_top_level(&reader, root, combination) && build_read(&reader) &&
           reader_each(&reader, root, "setup", step_read_setup) &&
           reader_each(&reader, root, "checks", step_read_check) &&
           reader_each(&reader, root, "suites", suite_read) &&
           reader_each(&reader, root, "teardown", step_read_teardown) &&
           reader_each(&reader, root, "overrides", override_read) &&
           (combination || (check_health_policies(&reader, root) &&
                            reader_each(&reader, root, "platforms", check_health_policies)));
}

struct cell cell_without_project(struct arena *arena, const struct settings *options)
{
    struct cell cell = {
        .name = CELL_DEFAULT_NAME,
        .matrix = &value_null,
        .folder = path_absolute(arena, "."),
        .settings = settings_defaults,
    };
    settings_apply(arena, &cell.settings, options);
    return cell;
}

struct cell *cell_copy(struct arena *arena, const struct cell *cell)
{
    struct cell *copy = memcpy(arena_new(arena, struct cell), cell, sizeof *cell);
    copy->suites = (struct suites){0};
    array_each (suite, &cell->suites)
        array_push(arena, &copy->suites, *suite);
    return copy;
}

struct cell cell_shard(struct arena *arena, const struct cell *whole, int index, int count)
{
    struct cell cell = *whole;
    cell.whole = whole;
    cell.shard = index;
    cell.settings.shards = count;
    cell.name = arena_format(arena, "%s (%d/%d)", whole->name, index, count);
    return cell;
}

void cell_keep_suites(struct arena *arena, struct cell *cell, const struct strings *names)
{
    struct suites kept = {0};
    array_each (suite, &cell->suites)
        if (text_index(suite->name, names->items) >= 0)
            array_push(arena, &kept, *suite);
    cell->lacks_suites |= kept.count < cell->suites.count;
    cell->suites = kept;
}

struct strings cell_suite_names(struct arena *arena, const struct cell *cell)
{
    struct strings names = {0};
    array_each (suite, &cell->suites)
        array_push(arena, &names, suite->name);
    return names;
}

const char *cell_shard_text(struct arena *arena, const struct cell *cell)
{
    return cell->shard ? arena_format(arena, "%d/%d", cell->shard, cell->settings.shards) : NULL;
}

const struct settings *cell_test_settings(struct arena *arena, const struct cell *cell,
                                          const struct settings *suite_settings, const char *id)
{
    struct settings *own = NULL;
    array_each (override, &cell->overrides) {
        if (!glob_match_any(&override->tests, id))
            continue;
        if (!own) {
            own = arena_new(arena, struct settings);
            *own = *suite_settings;
        }
        settings_apply(arena, own, &override->layer);
    }
    return own ? own : suite_settings;
}
