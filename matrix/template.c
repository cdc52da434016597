#include "matrix/template.h"

#include "base/buffer.h"
#include "base/text.h"
#include "matrix/coerce.h"

#define OPENER "${{"
#define CLOSER "}}"

/* A string is a run of these: some literal text, then an expression unless the string ends. */
struct piece {
    const char *text;
    const struct expr *expr;
};
struct pieces ARRAY_OF(struct piece);

static bool is_template(const struct value *value)
{
    return value->type == VALUE_STRING && strstr(value->text, OPENER);
}

/* A closer within quotes closes nothing. */
static const char *find_closer(const char *cursor)
{
    for (bool quoted = false; *cursor; cursor++) {
        quoted ^= *cursor == '\'';
        if (!quoted && text_starts_with(cursor, CLOSER))
            return cursor;
    }
    return NULL;
}

static bool parse_pieces(struct arena *arena, const struct value *string, const struct scope *scope,
                         struct pieces *pieces, struct error *error)
{
    const char *rest = string->text;
    for (const char *opener; (opener = strstr(rest, OPENER));) {
        const char *start = opener + strlen(OPENER);
        const char *closer = find_closer(start);
        if (!closer)
            return error_at(error, string->at, "no " CLOSER " closes '%.200s'", opener);
        const char *source = text_trim(arena, arena_copy(arena, start, (size_t)(closer - start)));
        if (!*source)
            return error_at(error, string->at, "an empty " OPENER " " CLOSER);
        const struct expr *expr = expr_parse(arena, source, string->at, scope, error);
        if (!expr)
            return false;
        array_push(arena, pieces, {arena_copy(arena, rest, (size_t)(opener - rest)), expr});
        rest = closer + strlen(CLOSER);
    }
    if (*rest)
        array_push(arena, pieces, {rest, NULL});
    return true;
}

bool template_has_expressions(const struct value *value)
{
    array_each (item, &value->items)
        if (template_has_expressions(*item))
            return true;
    array_each (member, &value->members)
        if (template_has_expressions(member->value))
            return true;
    return is_template(value);
}

bool template_check(const struct value *value, const struct scope *scope, struct error *error)
{
    array_each (item, &value->items)
        if (!template_check(*item, scope, error))
            return false;
    array_each (member, &value->members)
        if (!template_check(member->value, scope, error))
            return false;
    SCOPED_ARENA(scratch);
    return !is_template(value) || parse_pieces(&scratch, value, scope, &(struct pieces){0}, error);
}

/* The result as if it had been written in place of the expression. */
static const struct value *placed(struct arena *arena, const struct value *result,
                                  struct position at)
{
    struct value *copy = value_copy(arena, result);
    copy->at = at;
    copy->filtered = false;
    if (copy->type != VALUE_STRING)
        copy->text = NULL;
    return copy;
}

static const struct value *evaluate_string(struct arena *arena, const struct value *string,
                                           const struct scope *scope, struct error *error)
{
    struct pieces pieces = {0};
    if (!parse_pieces(arena, string, scope, &pieces, error))
        return NULL;
    SCOPED_BUFFER(text);
    array_each (piece, &pieces) {
        const struct value *result =
            piece->expr ? expr_evaluate(arena, piece->expr, scope, error) : &value_null;
        if (!result)
            return NULL;
        if (pieces.count == 1 && !*piece->text)
            return placed(arena, result, string->at);
        buffer_format(&text, "%s%s", piece->text, coerce_text(arena, result));
        if (text.length > EXPR_MEMORY_LIMIT) {
            error_at(error, string->at, "this text grows past the limit of %d MiB",
                     EXPR_MEMORY_LIMIT >> 20);
            return NULL;
        }
    }
    return placed(arena, value_string(arena, buffer_keep(&text, arena)), string->at);
}

static const struct value *evaluate_list(struct arena *arena, const struct value *list,
                                         const struct scope *scope, struct error *error)
{
    struct value *results = value_list(arena);
    results->at = list->at;
    array_each (item, &list->items) {
        const struct value *result = template_evaluate(arena, *item, scope, error);
        if (!result)
            return NULL;
        if (!is_template(*item) || result->type != VALUE_LIST)
            value_append(arena, results, result);
        else
            array_each (spliced, &result->items)
                value_append(arena, results, *spliced);
    }
    return results;
}

const struct value *template_evaluate(struct arena *arena, const struct value *value,
                                      const struct scope *scope, struct error *error)
{
    if (!template_has_expressions(value))
        return value;
    if (value->type == VALUE_STRING)
        return evaluate_string(arena, value, scope, error);
    if (value->type == VALUE_LIST)
        return evaluate_list(arena, value, scope, error);

    struct value *map = value_copy(arena, value);
    array_each (member, &map->members)
        if (!(member->value = template_evaluate(arena, member->value, scope, error)))
            return NULL;
    return map;
}

const struct value *template_from_condition(struct arena *arena, const struct value *condition,
                                            struct error *error)
{
    if (!value_is_scalar(condition)) {
        error_at(error, condition->at, "a condition must be an expression, not %s",
                 value_describe(arena, condition));
        return NULL;
    }
    if (is_template(condition))
        return condition;
    const char *source = text_trim(arena, coerce_text(arena, condition));
    if (!*source)
        return value_boolean(true);
    struct value *wrapped = value_string(arena, arena_format(arena, OPENER "%s " CLOSER, source));
    wrapped->at = condition->at;
    return wrapped;
}
