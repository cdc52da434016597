#include "base/data/yaml_scalar.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"

#define TAG_PREFIX "tag:yaml.org,2002:"
#define IS_ONE_OF(text, ...) (text_index(text, (const char *const[]){__VA_ARGS__, NULL}) >= 0)

bool yaml_infer_type(struct value *value, struct error *error)
{
    const char *text = value->text;
    enum number_syntax syntax = number_parse(text, &value->number);
    if (syntax == NUMBER_TOO_WIDE)
        return error_at(error, value->at, "%s is wider than 32 bits; quote it to make it text",
                        text);

    value->boolean = IS_ONE_OF(text, "true", "True", "TRUE");
    if (syntax == NUMBER_VALID) {
        value->type = VALUE_NUMBER;
    } else if (IS_ONE_OF(text, "", "~", "null", "Null", "NULL")) {
        value->type = VALUE_NULL;
    } else if (value->boolean || IS_ONE_OF(text, "false", "False", "FALSE")) {
        value->type = VALUE_BOOLEAN;
    } else if (IS_ONE_OF(text + (*text == '+' || *text == '-'), ".inf", ".Inf", ".INF")) {
        value->type = VALUE_NUMBER;
        value->number = *text == '-' ? -INFINITY : INFINITY;
    } else if (IS_ONE_OF(text, ".nan", ".NaN", ".NAN")) {
        value->type = VALUE_NUMBER;
        value->number = NAN;
    }
    return true;
}

bool yaml_apply_tag(struct value *value, const char *tag, bool plain, struct error *error)
{
    static const char *const names[] = {"str", "int", "float", "bool", "null", NULL};
    static const enum value_type types[] = {VALUE_STRING, VALUE_NUMBER, VALUE_NUMBER, VALUE_BOOLEAN,
                                            VALUE_NULL};
    int index =
        text_starts_with(tag, TAG_PREFIX) ? text_index(tag + strlen(TAG_PREFIX), names) : -1;
    if (index < 0)
        return error_at(error, value->at,
                        "unknown tag '%s' (choices: !!str, !!int, !!float, !!bool, !!null); "
                        "text that starts with '!' needs quotes",
                        tag);
    if (types[index] == VALUE_STRING)
        return true;
    if (plain && !yaml_infer_type(value, error))
        return false;
    bool fraction = text_equal(names[index], "int") && strchr(value->text, '.');
    return (value->type == types[index] && !fraction) ||
           error_at(error, value->at, "'%s' is not an unquoted !!%s", value->text, names[index]);
}
