#include "matrix/project/warnings.h"

#include <ctype.h>

#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/template.h"

void warn_at(struct warnings *warnings, struct position at, const char *format, ...)
{
    if (!warnings || warnings->messages.count == WARNING_LIMIT)
        return;
    SCOPED_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    struct error located;
    error_at(&located, at, "%s", arena_vformat(&scratch, format, arguments));
    va_end(arguments);
    if (text_index(located.message, warnings->messages.items) < 0)
        array_push(warnings->arena, &warnings->messages,
                   arena_string(warnings->arena, located.message));
}

static bool loses_a_zero(const char *spelling)
{
    if (spelling[strspn(spelling, "0123456789.")])
        return false;
    return (spelling[0] == '0' && isdigit((unsigned char)spelling[1])) ||
           (strchr(spelling, '.') && text_ends_with(spelling, "0"));
}

void warn_about_numbers(struct warnings *warnings, const struct value *tree)
{
    array_each (item, &tree->items)
        warn_about_numbers(warnings, *item);
    array_each (member, &tree->members)
        warn_about_numbers(warnings, member->value);
    if (warnings && tree->type == VALUE_NUMBER && tree->text && loses_a_zero(tree->text))
        warn_at(warnings, tree->at, "%s is read as the number %s; write \"%s\" to keep it",
                tree->text, coerce_text(warnings->arena, tree), tree->text);
}

void warn_about_condition(struct warnings *warnings, const struct value *condition)
{
    if (condition && template_has_text_around(condition))
        warn_at(warnings, condition->at,
                "this condition is always true: %s ${{ }} makes it a string; leave out the braces",
                text_ends_with(condition->text, "}}\n") ? "even the line break after"
                                                        : "the text around");
}

void warn_about_missing_keys(struct warnings *warnings, const struct values *keys,
                             const struct combinations *combinations)
{
    if (!warnings || !keys->count)
        return;
    SCOPED_ARENA(scratch);
    struct value *present = value_map(&scratch);
    array_each (combination, combinations)
        value_put_all(&scratch, present, combination->values);
    struct strings names = value_keys(&scratch, present);
    array_each (key, keys) {
        if (value_get(present, (*key)->text))
            continue;
        const char *nearest = names.count ? text_nearest((*key)->text, names.items) : NULL;
        warn_at(warnings, (*key)->at, "no cell has matrix.%s, so it is always empty%s",
                (*key)->text,
                nearest ? arena_format(&scratch, "; did you mean '%s'?", nearest) : "");
    }
}

void warn_about_same_name(struct warnings *warnings, struct value *names, const char *name,
                          struct position at)
{
    if (!warnings)
        return;
    names->exact_keys = true;
    if (value_get(names, name))
        warn_at(warnings, at,
                "two cells are named '%s', so their results look alike; put the matrix values that "
                "differ in `name`",
                name);
    else
        value_put(warnings->arena, names, name, &value_null);
}
