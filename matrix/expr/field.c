#include "matrix/expr/field.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/clock.h"
#include "base/text.h"
#include "matrix/expr/coerce.h"

bool field_is_given(const struct value *value)
{
    return value && value->type != VALUE_NULL && (value->type != VALUE_STRING || *value->text);
}

static bool refuse(struct arena *arena, const struct value *value, const char *name,
                   const char *wanted, struct error *error)
{
    return error_at(error, value->at, "%s must be %s, not %s", name, wanted,
                    value_describe(arena, value));
}

bool field_check_keys(struct arena *arena, const struct value *map, const char *name,
                      const char *const *keys, struct error *error)
{
    if (map->type != VALUE_MAP)
        return refuse(arena, map, name, "a map", error);
    array_each (member, &map->members)
        if (text_index(member->key, keys) < 0)
            return error_choice(error, member->at, "key", member->key, keys);
    return true;
}

bool field_text(struct arena *arena, const struct value *value, const char *name, const char **text,
                struct error *error)
{
    if (!field_is_given(value))
        return true;
    if (!value_is_scalar(value))
        return refuse(arena, value, name, "text", error);
    *text = value->text ? value->text : coerce_text(arena, value);
    return true;
}

bool field_strings(struct arena *arena, const struct value *value, const char *name,
                   struct strings *strings, struct error *error)
{
    bool is_list = value && value->type == VALUE_LIST;
    for (size_t i = 0; i < (is_list ? value->items.count : 1); i++) {
        const char *text = NULL;
        if (!field_text(arena, is_list ? value->items.items[i] : value, name, &text, error))
            return false;
        if (text)
            array_push(arena, strings, text);
    }
    return true;
}

bool field_words(struct arena *arena, const struct value *value, const char *name,
                 struct strings *words, struct error *error)
{
    if (!value || value->type != VALUE_STRING)
        return field_strings(arena, value, name, words, error);
    return text_shell_words(arena, value->text, words) ||
           error_at(error, value->at, "%s has a quote that is never closed: %.200s", name,
                    value->text);
}

bool field_variables(struct arena *arena, const struct value *value, const char *name,
                     const struct value **variables, struct error *error)
{
    if (!field_is_given(value))
        return true;
    if (value->type != VALUE_MAP)
        return refuse(arena, value, name, "a map of names to values", error);

    struct value *merged = *variables ? value_copy(arena, *variables) : value_map(arena);
    merged->exact_keys = true;
    array_each (member, &value->members) {
        const char *text = "";
        if (!*member->key || strchr(member->key, '='))
            return error_at(error, member->at, "'%s' cannot be a name in %s", member->key, name);
        if (!field_text(arena, member->value, member->key, &text, error))
            return false;
        struct value *string = value_string(arena, text);
        string->at = member->value->at;
        value_put(arena, merged, member->key, string);
    }
    *variables = merged;
    return true;
}

bool field_choice(struct arena *arena, const struct value *value, const char *name,
                  const char *const *choices, int *index, struct error *error)
{
    const char *word = NULL;
    if (!field_text(arena, value, name, &word, error))
        return false;
    if (!word)
        return true;
    if (value->type == VALUE_BOOLEAN)
        word = coerce_text(arena, value); /* YAML also spells them True and FALSE */
    *index = text_index(word, choices);
    return *index >= 0 ||
           error_choice(error, value->at, arena_format(arena, "value of %s", name), word, choices);
}

bool field_count(struct arena *arena, const struct value *value, const char *name, int least,
                 int most, int *count, struct error *error)
{
    if (!field_is_given(value))
        return true;
    double number = value->type == VALUE_BOOLEAN ? NAN : coerce_number(value);
    if (number != floor(number) || number < least || number > most)
        return refuse(arena, value, name,
                      arena_format(arena, "a whole number from %d to %d", least, most), error);
    *count = (int)number;
    return true;
}

bool field_duration(struct arena *arena, const struct value *value, const char *name,
                    double *seconds, struct error *error)
{
    return !field_is_given(value) || duration_parse(coerce_text(arena, value), seconds) ||
           refuse(arena, value, name, "a time such as 500ms, 90s, 3m or 1h", error);
}

bool field_percent(struct arena *arena, const struct value *value, const char *name, double *share,
                   struct error *error)
{
    if (!field_is_given(value))
        return true;
    char *sign;
    const char *text = coerce_text(arena, value);
    double percent = strtod(text, &sign);
    if (sign == text || !text_equal(sign + strspn(sign, " "), "%") || percent < 0 ||
        !isfinite(percent))
        return refuse(arena, value, name, "a percentage such as 2% or 0.5%", error);
    *share = percent / 100;
    return true;
}

bool field_size(struct arena *arena, const struct value *value, const char *name, double *bytes,
                struct error *error)
{
    static const char prefixes[] = "KMGT";
    if (!field_is_given(value))
        return true;
    char *unit;
    double amount = strtod(coerce_text(arena, value), &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (!prefix || !(amount > 0 && amount < 0x1p30) ||
        (unit[1] && strcasecmp(unit + 1, "B") != 0 && strcasecmp(unit + 1, "iB") != 0))
        return refuse(arena, value, name, "a size such as 512MiB or 20GiB", error);
    *bytes = ceil(ldexp(amount, 10 * (int)(prefix - prefixes + 1)));
    return true;
}

bool field_switch(struct arena *arena, const struct value *value, const char *name, bool *on,
                  struct error *error)
{
    static const char *const words[] = {"false", "true", "off", "on", "no", "yes", NULL};
    if (!field_is_given(value))
        return true;
    int index = text_index(coerce_text(arena, value), words);
    *on = index % 2 == 1;
    return index >= 0 || refuse(arena, value, name, "true or false (on or off)", error);
}
