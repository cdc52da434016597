#include "matrix/project/reader.h"

#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/field.h"
#include "matrix/expr/template.h"

/* Each cell has its own copies, and a map finds a key by looking at all of them. */
enum { MOST_VARIABLES = 1000, MOST_VARIABLES_IN_ALL = 1000000 };

void reader_start(struct reader *reader, const struct value *matrix)
{
    reader->checking = !matrix;
    reader->contexts = value_copy(reader->arena, reader->source->contexts);
    reader->scope = (struct scope){reader->contexts, reader->source->folder};
    value_put(reader->arena, reader->contexts, "matrix", matrix ? matrix : &value_null);
}

void reader_set_env(struct reader *reader, const struct value *variables)
{
    struct value *env = value_copy(reader->arena, value_get(reader->source->contexts, "env"));
    value_put_all(reader->arena, env, variables ?: &value_null);
    value_put(reader->arena, reader->contexts, "env", env);
}

static const struct value *evaluate(struct arena *arena, struct reader *reader,
                                    const struct value *value)
{
    if (!reader->checking || !template_has_expressions(value))
        return template_evaluate(arena, value, &reader->scope, reader->error);
    return template_check(value, &reader->scope, reader->error) ? &value_null : NULL;
}

/* In a map of variables too, an expression that gives nothing leaves its key unwritten. */
static const struct value *evaluate_member(struct reader *reader, const struct member *member)
{
    const struct value *value = evaluate(reader->arena, reader, member->value);
    if (!value || value == member->value || value->type != VALUE_MAP ||
        !text_equal(member->key, "env"))
        return value;
    struct value *given = value_map(reader->arena);
    given->at = value->at;
    array_each (variable, &value->members) {
        const struct value *written = value_get(member->value, variable->key);
        if (field_is_given(variable->value) || !written || !template_is_computed(written))
            array_push(reader->arena, &given->members, *variable);
    }
    return given;
}

/* Checks the limits before `added` is merged into `variables`, which may be NULL. */
static bool count_variables(struct reader *reader, const struct value *variables,
                            const struct value *added)
{
    size_t count = added->members.count + (variables ? variables->members.count : 0);
    if (count > MOST_VARIABLES)
        return error_at(reader->error, added->at, "this makes more than the limit of %d variables",
                        MOST_VARIABLES);
    return (reader->source->variables += count) <= MOST_VARIABLES_IN_ALL ||
           error_at(reader->error, added->at,
                    "the cells have more than the limit of %d variables in all",
                    MOST_VARIABLES_IN_ALL);
}

const struct value *reader_evaluate(struct reader *reader, const struct value *map,
                                    const char *const *keys)
{
    struct value *copy = value_copy(reader->arena, map);
    array_each (member, &copy->members) {
        bool wanted = keys ? text_index(member->key, keys) >= 0 : !text_equal(member->key, "if");
        if (!wanted)
            continue;
        if (!(member->value = evaluate_member(reader, member)) ||
            (member->value->type == VALUE_MAP && !count_variables(reader, NULL, member->value)))
            return NULL;
    }
    return copy;
}

bool reader_settings(struct reader *reader, const struct value *map, struct settings *settings)
{
    array_each (member, &map->members) {
        const struct setting *setting = settings_find(member->key);
        if (!setting)
            continue;
        const struct value *value = evaluate_member(reader, member);
        const struct value *variables =
            text_equal(member->key, "env") ? settings->env : settings->health_checks;
        if (!value || (value->type == VALUE_MAP && !count_variables(reader, variables, value)) ||
            !settings_set(reader->arena, settings, setting, value, reader->error))
            return false;
    }
    return true;
}

static bool test_condition(struct reader *reader, const struct value *entry, bool *holds)
{
    const struct value *condition = value_get(entry, "if");
    const struct value *result = value_boolean(true);
    SCOPED_ARENA(scratch);
    if (condition) {
        condition = template_from_condition(&scratch, condition, reader->error);
        result = condition ? evaluate(&scratch, reader, condition) : NULL;
    }
    *holds = result && (reader->checking || coerce_boolean(result));
    return result != NULL;
}

bool reader_each(struct reader *reader, const struct value *root, const char *key,
                 bool (*read)(struct reader *reader, const struct value *entry))
{
    const struct value *list = value_get(root, key);
    if (!field_is_given(list))
        return true;
    if (list->type != VALUE_LIST)
        return error_at(reader->error, list->at, "%s must be a list, not %s", key,
                        value_describe(reader->arena, list));
    array_each (entry, &list->items) {
        bool holds;
        if (!test_condition(reader, *entry, &holds) || (holds && !read(reader, *entry)))
            return false;
    }
    return true;
}

bool reader_paths(struct reader *reader, const struct value *entry, const char *suite)
{
    const struct value *written = value_get(entry, "paths");
    if (!written)
        return true;
    struct strings patterns = {0};
    const struct value *paths = evaluate(reader->arena, reader, written);
    if (!paths || !field_strings(reader->arena, paths, "paths", &patterns, reader->error))
        return false;
    array_push(reader->arena, &reader->cell->path_filters, {patterns, suite});
    return true;
}

bool reader_folder(struct reader *reader, const struct value *entry, const char **given,
                   const char **folder)
{
    if (!field_text(reader->arena, value_get(entry, "working-directory"), "working-directory",
                    given, reader->error))
        return false;
    *folder = path_join(reader->arena, reader->cell->folder, *given ?: ".");
    return true;
}
