#include "matrix/choice/only.h"

#include <ctype.h>

#include "base/glob.h"
#include "base/text.h"
#include "base/unicode.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/template.h"
#include "matrix/expr/unknown.h"

static const struct position option = {.file = "--only"};

struct value *only_cell_context(struct arena *arena, const char *name,
                                const struct placement *placement)
{
    struct value *cell_context = value_map(arena);
    value_put_text(arena, cell_context, "name", name);
    value_put(arena, cell_context, "runs-on", value_from_strings(arena, &placement->labels));
    return cell_context;
}

static void drop(struct arena *arena, const struct candidate *candidate, const char *condition)
{
    if (!*candidate->dropped)
        *candidate->dropped = arena_format(arena, "--only %s does not hold", condition);
}

static bool apply_expression(struct arena *arena, const char *text,
                             const struct candidates *candidates, struct error *error)
{
    struct value *written = value_string(arena, text);
    written->at = option;
    if (template_has_text_around(written))
        return error_at(error, option, "the text around ${{ }} makes '%.200s' always true", text);
    const struct value *condition = template_from_condition(arena, written, error);
    array_each (candidate, candidates) {
        struct value *contexts = value_copy(arena, candidate->contexts);
        value_put(arena, contexts, "cell", candidate->cell_context);
        struct scope scope = {contexts, candidate->workspace};
        const struct value *result = template_evaluate(arena, condition, &scope, error);
        if (!result)
            return false;
        if (unknown_truth(result) == TRUTH_NO)
            drop(arena, candidate, text);
    }
    return true;
}

/* As with ==, letter case is ignored. `pattern` is in upper case, with | between alternatives. */
static bool matches(const char *pattern, const char *text)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(upper);
    unicode_add_upper(&upper, text);
    struct strings alternatives = text_split(&scratch, pattern, "|");
    return alternatives.count ? glob_match_any(&alternatives, buffer_text(&upper)) : !*text;
}

/* A number matches as it was written too, so that python=3.10 finds what is read as 3.1. */
static bool any_matches(struct arena *arena, const char *pattern, const struct value *value)
{
    array_each (item, &value->items)
        if (any_matches(arena, pattern, *item))
            return true;
    return value_is_scalar(value) && (matches(pattern, coerce_text(arena, value)) ||
                                      (value->text && matches(pattern, value->text)));
}

static const struct value *look_up(struct arena *arena, const struct candidate *candidate,
                                   const char *context, const char *key)
{
    const struct value *value = text_equal(context, "cell")
                                    ? candidate->cell_context
                                    : value_get(candidate->contexts, context);
    if (value_get(value, key))
        return value_get(value, key);
    struct strings parts = text_split(arena, key, ".");
    array_each (part, &parts)
        value = value_get(value, *part);
    return value;
}

/* The context that has `*key` in some cell, the matrix first; NULL if neither does. */
static const char *find_context(struct arena *arena, const struct candidates *candidates,
                                const char **key)
{
    static const char *const contexts[] = {"matrix", "cell"};
    for (size_t i = 0; i < COUNT_OF(contexts); i++) {
        const char *prefix = arena_format(arena, "%s.", contexts[i]);
        const char *rest = text_starts_with(*key, prefix) ? *key + strlen(prefix) : *key;
        array_each (candidate, candidates) {
            if (look_up(arena, candidate, contexts[i], rest)) {
                *key = rest;
                return contexts[i];
            }
        }
    }
    return NULL;
}

static bool apply_glob(struct arena *arena, const char *text, size_t key_length,
                       const struct candidates *candidates, struct error *error)
{
    const char *key = arena_copy(arena, text, key_length);
    const char *context = find_context(arena, candidates, &key);
    if (!context) {
        struct value *known = value_map(arena);
        array_each (candidate, candidates) {
            value_put_all(arena, known, value_get(candidate->contexts, "matrix"));
            value_put_all(arena, known, candidate->cell_context);
        }
        return error_choice(error, option, "key", key, value_keys(arena, known).items);
    }
    SCOPED_BUFFER(pattern);
    unicode_add_upper(&pattern, text + key_length + strlen("="));
    array_each (candidate, candidates) {
        const struct value *value = look_up(arena, candidate, context, key);
        if (!any_matches(arena, buffer_text(&pattern), value ? value : &value_null))
            drop(arena, candidate, text);
    }
    return true;
}

/* The length of KEY in KEY=GLOB, which is never a valid expression; otherwise 0. */
static size_t length_of_key(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_-.", text[length])))
        length++;
    return text[length] == '=' && text[length + 1] != '=' ? length : 0;
}

bool only_apply(struct arena *arena, const struct strings *conditions,
                const struct candidates *candidates, struct error *error)
{
    if (!candidates->count)
        return true;
    array_each (condition, conditions) {
        size_t key_length = length_of_key(*condition);
        if (key_length ? !apply_glob(arena, *condition, key_length, candidates, error)
                       : !apply_expression(arena, *condition, candidates, error))
            return false;
    }
    return true;
}
