#include "matrix/expr/inputs.h"

#include <math.h>

#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/field.h"
#include "matrix/expr/template.h"
#include "matrix/expr/unknown.h"

enum input_type { INPUT_STRING, INPUT_BOOLEAN, INPUT_NUMBER, INPUT_CHOICE, INPUT_ENVIRONMENT };
static const char *const type_names[] = {"string", "boolean",     "number",
                                         "choice", "environment", NULL};

struct input {
    const char *name;
    int type;
    struct strings options;
};

static bool read_input(struct arena *arena, const struct member *declared, struct input *input,
                       struct error *error)
{
    *input = (struct input){.name = declared->key};
    if (!field_choice(arena, value_get(declared->value, "type"), "type", type_names, &input->type,
                      error))
        return false;
    const struct value *options = value_get(declared->value, "options");
    if (options)
        array_each (option, &options->items)
            array_push(arena, &input->options, coerce_text(arena, *option));
    return input->type != INPUT_CHOICE || input->options.count ||
           error_at(error, declared->at, "the choice '%s' needs a list of options", input->name);
}

static const struct value *refuse(struct arena *arena, const struct input *input,
                                  const struct value *value, const char *wanted,
                                  struct error *error)
{
    error_at(error, value->at, "the input '%s' must be %s, not %s", input->name, wanted,
             value_describe(arena, value));
    return NULL;
}

/* Null and "" give the type's empty value. */
static const struct value *convert(struct arena *arena, const struct input *input,
                                   const struct value *value, struct error *error)
{
    if (value->type == VALUE_UNKNOWN)
        return value;
    if (!value_is_scalar(value))
        return refuse(arena, input, value, "a single value", error);
    const char *text = coerce_text(arena, value);
    if (input->type == INPUT_BOOLEAN)
        return !*text || text_equal(text, "true") || text_equal(text, "false")
                   ? value_boolean(*text == 't')
                   : refuse(arena, input, value, "true or false", error);
    if (input->type == INPUT_NUMBER)
        return value->type != VALUE_BOOLEAN && isfinite(coerce_number(value))
                   ? value_number(arena, coerce_number(value))
                   : refuse(arena, input, value, "a number", error);
    return value_string(arena, text);
}

static const struct value *resolve(struct arena *arena, const struct inputs_request *request,
                                   const struct member *declared, struct error *error)
{
    struct input input;
    if (!read_input(arena, declared, &input, error))
        return NULL;
    const struct value *given = value_get(request->given, input.name);
    const char *word = given ? coerce_text(arena, given) : NULL;
    if (word && input.type == INPUT_CHOICE && text_index(word, input.options.items) < 0) {
        error_choice(error, given->at, arena_format(arena, "value of %s", input.name), word,
                     input.options.items);
        return NULL;
    }
    if (given)
        return convert(arena, &input, given, error);

    const struct value *default_value = value_get(declared->value, "default");
    if (default_value && request->scope &&
        !(default_value = template_evaluate(arena, default_value, request->scope, error)))
        return NULL;
    if (default_value)
        return convert(arena, &input, default_value, error);

    const struct value *required = value_get(declared->value, "required");
    bool is_required = required && required->boolean;
    if (request->all_are_unknown || (is_required && request->required_are_unknown))
        return unknown_at(arena, arena_format(arena, "inputs.%s", input.name));
    if (!is_required)
        return convert(arena, &input, &value_null, error);
    error_at(error, request->given->at, "the input '%s' is required, by %s:%d", input.name,
             declared->at.file, declared->at.line);
    return NULL;
}

struct value *inputs_resolve(struct arena *arena, const struct inputs_request *request,
                             struct error *error)
{
    const struct value *declared = request->declared ? request->declared : &value_null;
    array_each (given, &request->given->members) {
        if (!declared->members.count) {
            error_at(error, given->at, "unknown input '%s'; none is declared", given->key);
            return NULL;
        }
        if (!value_get(declared, given->key)) {
            error_choice(error, given->at, "input", given->key, value_keys(arena, declared).items);
            return NULL;
        }
    }
    struct value *inputs = value_map(arena);
    array_each (input, &declared->members) {
        const struct value *value = resolve(arena, request, input, error);
        if (!value)
            return NULL;
        value_put(arena, inputs, input->key, value);
    }
    return inputs;
}

struct value *inputs_parse(struct arena *arena, const struct strings *assignments,
                           struct error *error)
{
    struct value *given = value_map(arena);
    given->at.file = "--field";
    array_each (assignment, assignments) {
        size_t length = strcspn(*assignment, "=");
        if (!(*assignment)[length]) {
            error_at(error, given->at, "'%.200s' is not NAME=VALUE", *assignment);
            return NULL;
        }
        struct value *value = value_string(arena, *assignment + length + 1);
        value->at = given->at;
        value_put(arena, given, arena_copy(arena, *assignment, length), value)->at = given->at;
    }
    return given;
}
