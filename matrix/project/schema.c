#include "matrix/project/schema.h"

#include "base/text.h"
#include "matrix/project/cell.h"
#include "matrix/project/spec.h"

/* A schema must never refuse what gridci takes, and any value can be text or an expression. */
#define SCALAR "string number boolean null"

static struct value *of_types(struct arena *arena, const char *types)
{
    struct value *schema = value_map(arena);
    struct strings names = text_split(arena, types, " ");
    value_put(arena, schema, "type", value_from_strings(arena, &names));
    return schema;
}

/* `usual`, or else an expression, nothing, or text that matches `pattern` (may be NULL). */
static struct value *or_text(struct arena *arena, struct value *usual, const char *pattern)
{
    struct value *text = of_types(arena, "string null");
    value_put_text(arena, text, "pattern",
                   arena_format(arena, "\\$\\{\\{|^(%s)?$", pattern ? pattern : ""));
    struct value *either = value_list(arena);
    value_append(arena, either, usual);
    value_append(arena, either, text);
    struct value *schema = value_map(arena);
    value_put(arena, schema, "anyOf", either);
    return schema;
}

static struct value *of_choices(struct arena *arena, const char *const *choices)
{
    struct value *list = value_list(arena);
    for (; *choices; choices++) {
        value_append(arena, list, value_string(arena, *choices));
        if (text_equal(*choices, "true") || text_equal(*choices, "false"))
            value_append(arena, list, value_boolean(**choices == 't'));
    }
    struct value *schema = value_map(arena);
    value_put(arena, schema, "enum", list);
    return or_text(arena, schema, NULL);
}

static struct value *of_count(struct arena *arena, int least, int most, bool may_be_auto)
{
    struct value *schema = of_types(arena, "integer");
    value_put_number(arena, schema, "minimum", least);
    if (most)
        value_put_number(arena, schema, "maximum", most);
    return or_text(arena, schema, may_be_auto ? " *[0-9].*|auto" : " *[0-9].*");
}

static struct value *of_amount(struct arena *arena)
{
    return or_text(arena, of_types(arena, "number"), " *[0-9.].*");
}

static struct value *holding(struct arena *arena, const char *types, const char *keyword,
                             const struct value *contents)
{
    struct value *schema = of_types(arena, types);
    value_put(arena, schema, keyword, contents);
    return schema;
}

static struct value *of_variables(struct arena *arena)
{
    return or_text(arena, holding(arena, "object", "additionalProperties", of_types(arena, SCALAR)),
                   NULL);
}

static struct value *of_setting(struct arena *arena, const struct setting *setting)
{
    switch (setting->type) {
    case TYPE_CHOICE:
        return of_choices(arena, setting->choices);
    case TYPE_COUNT:
        return of_count(arena, setting->least, setting->most, setting->may_be_auto);
    case TYPE_DURATION:
    case TYPE_PERCENT:
    case TYPE_SIZE:
        return of_amount(arena);
    case TYPE_SWITCH:
        return or_text(arena, of_types(arena, "boolean"), "on|off|yes|no|true|false");
    case TYPE_TEXT:
        return of_types(arena, SCALAR);
    default:
        return of_variables(arena);
    }
}

static struct value *of_map(struct arena *arena, const struct map_spec *spec, const char *types);

static struct value *of_key(struct arena *arena, const struct key_spec *key)
{
    switch (key->shape) {
    case SHAPE_TEXT:
        return of_types(arena, SCALAR);
    case SHAPE_TEXTS:
        return of_types(arena, SCALAR " array");
    case SHAPE_COUNT:
        return of_count(arena, 0, 0, false);
    case SHAPE_DURATION:
        return of_amount(arena);
    case SHAPE_BLAME:
        return of_choices(arena, blame_names);
    case SHAPE_VARIABLES:
        return of_variables(arena);
    case SHAPE_GITHUB:
        return of_types(arena, SCALAR " array object");
    case SHAPE_ENTRIES:
        return holding(arena, "array null", "items", of_map(arena, key->entries, "object"));
    case SHAPE_ENTRIES_OR_FILES:
        return holding(arena, "array string null", "items",
                       of_map(arena, key->entries, "object string"));
    case SHAPE_NAMED:
        return holding(arena, "object null", "additionalProperties",
                       of_map(arena, key->entries, "object"));
    default:
        return of_map(arena, key->entries, "object boolean null");
    }
}

static void put_property(struct arena *arena, struct value *properties, const char *name,
                         const char *help, struct value *schema)
{
    value_put_text(arena, schema, "description", help);
    value_put(arena, properties, name, schema);
}

static void put_keys(struct arena *arena, struct value *properties, const struct key_spec *keys)
{
    for (; keys && keys->name; keys++)
        put_property(arena, properties, keys->name, keys->help, of_key(arena, keys));
}

static struct value *of_map(struct arena *arena, const struct map_spec *spec, const char *types)
{
    struct value *properties = value_map(arena);
    put_keys(arena, properties, spec->keys);
    for (const struct suite_kind_spec *kind_spec = suite_kind_specs;
         spec == &suite_spec && kind_spec->kind.name; kind_spec++) {
        put_keys(arena, properties, (const struct key_spec[]){kind_spec->kind, {NULL}});
        put_keys(arena, properties, kind_spec->keys);
    }
    for (const struct setting *setting = settings_table;
         spec->has_settings && setting < settings_table + SETTING_COUNT; setting++)
        if (setting->level >= spec->level)
            put_property(arena, properties, setting->name, setting->help,
                         of_setting(arena, setting));

    struct value *schema = of_types(arena, types);
    value_put(arena, schema, "properties", properties);
    value_put(arena, schema, "additionalProperties", value_boolean(false));
    return schema;
}

struct value *schema_of_project(struct arena *arena)
{
    struct value *schema = of_map(arena, &project_spec, "object");
    value_put_text(arena, schema, "title", "gridci.yml");
    value_put_text(arena, schema, "$schema", "http://json-schema.org/draft-07/schema#");
    return schema;
}
