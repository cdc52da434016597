#include "matrix/expr/template.h"

#include <stdio.h>

#include "base/buffer.h"
#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/lex.h"
#include "matrix/expr/unknown.h"

#define OPENER "${{"
#define CLOSER "}}"

struct parsed_string {
    const struct value *string;
    struct template_pieces pieces;
};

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

bool template_split(struct arena *arena, const struct value *string, struct template_pieces *pieces,
                    struct error *error)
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
        array_push(arena, pieces, {arena_copy(arena, rest, (size_t)(opener - rest)), source});
        rest = closer + strlen(CLOSER);
    }
    if (*rest)
        array_push(arena, pieces, {rest});
    return true;
}

static bool is_lone(const struct template_pieces *pieces)
{
    return pieces->count == 1 && !*pieces->items->text;
}

/* The expression of a string that is exactly one ${{ }}, or NULL. */
static const char *lone_source(struct arena *arena, const struct value *value)
{
    struct template_pieces pieces = {0};
    struct error ignored;
    bool lone =
        is_template(value) && template_split(arena, value, &pieces, &ignored) && is_lone(&pieces);
    return lone ? pieces.items->source : NULL;
}

/* The text of a lone ${{ 'text' }}, or NULL. */
static const char *lone_text(struct arena *arena, const struct value *value)
{
    const char *source = lone_source(arena, value);
    if (!source || *source != '\'')
        return NULL;
    struct token token = expr_lex(arena, &(struct token){.start = source, .text = ""});
    return token.literal && text_equal(token.text, source) ? token.literal->text : NULL;
}

/* GitHub turns the pieces into one call of format, and applies its limits to that call. */
static bool check_as_format(const struct value *string, const struct template_pieces *pieces,
                            struct error *error)
{
    size_t length = strlen("format('')");
    size_t count = 0;
    array_each (piece, pieces) {
        length += expr_length(piece->text);
        for (const char *doubled = piece->text; (doubled = strpbrk(doubled, "'{}")); doubled++)
            length++;
        if (piece->source)
            length += (size_t)snprintf(NULL, 0, "{%zu}, ", count++) + expr_length(piece->source);
    }
    if (count >= EXPR_ARGUMENT_LIMIT)
        return error_at(error, string->at, "this text has more than the limit of %d expressions",
                        EXPR_ARGUMENT_LIMIT - 1);
    return length <= EXPR_LENGTH_LIMIT ||
           error_at(error, string->at,
                    "text with a " OPENER " " CLOSER " counts as one expression, and this is "
                    "longer than the limit of %d characters; pass the values through env",
                    EXPR_LENGTH_LIMIT);
}

static bool parse_pieces(struct arena *arena, const struct value *string, const struct scope *scope,
                         struct template_pieces *pieces, struct error *error)
{
    if (!template_split(arena, string, pieces, error) ||
        (!is_lone(pieces) && !check_as_format(string, pieces, error)))
        return false;
    array_each (piece, pieces)
        if (piece->source &&
            !(piece->expr = expr_parse(arena, piece->source, string->at, scope, error)))
            return false;
    return true;
}

static const struct value *key_of(struct arena *arena, const struct member *member)
{
    struct value *key = value_string(arena, member->key);
    key->at = member->at;
    return key;
}

static bool is_insert(const struct value *key)
{
    SCOPED_ARENA(scratch);
    const char *source = lone_source(&scratch, key);
    return source && text_equal(source, "insert");
}

bool template_has_expressions(const struct value *value)
{
    array_each (item, &value->items)
        if (template_has_expressions(*item))
            return true;
    array_each (member, &value->members)
        if (strstr(member->key, OPENER) || template_has_expressions(member->value))
            return true;
    return is_template(value);
}

bool template_has_text_around(const struct value *value)
{
    SCOPED_ARENA(scratch);
    struct template_pieces pieces = {0};
    struct error ignored;
    if (is_template(value) && template_split(&scratch, value, &pieces, &ignored))
        array_each (piece, &pieces)
            if (*piece->text)
                return true;
    return false;
}

bool template_is_computed(const struct value *value)
{
    SCOPED_ARENA(scratch);
    return template_has_expressions(value) && !lone_text(&scratch, value);
}

bool template_check(const struct value *value, const struct scope *scope, struct error *error)
{
    SCOPED_ARENA(scratch);
    array_each (item, &value->items)
        if (!template_check(*item, scope, error))
            return false;
    array_each (member, &value->members) {
        const struct value *key = key_of(&scratch, member);
        if ((!is_insert(key) && !template_check(key, scope, error)) ||
            !template_check(member->value, scope, error))
            return false;
    }
    return !is_template(value) ||
           parse_pieces(&scratch, value, scope, &(struct template_pieces){0}, error);
}

/* The result as if it had been written in place of the expression. */
static struct value *with_position(struct arena *arena, const struct value *result,
                                   struct position at)
{
    struct value *copy = value_copy(arena, result);
    copy->at = at;
    copy->filtered = false;
    if (copy->type != VALUE_STRING)
        copy->text = copy->type == VALUE_UNKNOWN ? copy->text : NULL;
    return copy;
}

const struct parsed_string *template_parse(struct arena *arena, const struct value *string,
                                           const struct scope *scope, struct error *error)
{
    struct parsed_string *parsed = arena_new(arena, struct parsed_string);
    parsed->string = string;
    return parse_pieces(arena, string, scope, &parsed->pieces, error) ? parsed : NULL;
}

const struct value *template_fill(struct arena *arena, const struct parsed_string *parsed,
                                  const struct scope *scope, struct error *error)
{
    const struct value *string = parsed->string;
    SCOPED_BUFFER(text);
    struct strings awaited = {0};
    bool known = true;
    array_each (piece, &parsed->pieces) {
        const struct value *result =
            piece->expr ? expr_evaluate(arena, piece->expr, scope, error) : &value_null;
        if (!result)
            return NULL;
        bool unknown = result->type == VALUE_UNKNOWN;
        if (is_lone(&parsed->pieces)) {
            struct value *whole = with_position(arena, result, string->at);
            whole->text = unknown ? string->text : whole->text;
            return whole;
        }
        buffer_add_text(&text, piece->text);
        if (unknown) {
            known = !unknown_collect(arena, result, &awaited);
            buffer_format(&text, OPENER " %s " CLOSER, piece->source);
        } else {
            buffer_add_text(&text, coerce_text(arena, result));
        }
        if (text.length > EXPR_MEMORY_LIMIT) {
            error_at(error, string->at, "this text grows past the limit of %d MiB",
                     EXPR_MEMORY_LIMIT >> 20);
            return NULL;
        }
    }
    struct value *whole = known ? value_string(arena, "") : unknown_from(arena, &awaited);
    if (!known && template_has_text_around(string))
        whole->unknown->truth = TRUTH_YES;
    whole->text = buffer_keep(&text, arena);
    whole->at = string->at;
    return whole;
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

static bool put_once(struct arena *arena, struct value *map, const char *key, struct position at,
                     const struct value *value, struct error *error)
{
    if (value_get(map, key))
        return error_at(error, at, "'%s' is given twice", key);
    value_put(arena, map, key, value)->at = at;
    return true;
}

static const struct value *evaluate_map(struct arena *arena, const struct value *map,
                                        const struct scope *scope, struct error *error)
{
    struct value *results = value_map(arena);
    results->at = map->at;
    array_each (member, &map->members) {
        const struct value *written = key_of(arena, member);
        bool inserts = is_insert(written);
        const struct value *value = template_evaluate(arena, member->value, scope, error);
        const struct value *key =
            inserts || !value ? value : template_evaluate(arena, written, scope, error);
        if (!key || key->type == VALUE_UNKNOWN)
            return key; /* without its keys, a map is not known either */
        if (inserts ? key->type != VALUE_MAP : !value_is_scalar(key)) {
            error_at(error, member->at, "%s must give %s, not %s", member->key,
                     inserts ? "a map" : "text", value_describe(arena, key));
            return NULL;
        }
        if (!inserts &&
            !put_once(arena, results, coerce_text(arena, key), member->at, value, error))
            return NULL;
        array_each (inserted, &key->members)
            if (!put_once(arena, results, inserted->key, member->at, inserted->value, error))
                return NULL;
    }
    return results;
}

const struct value *template_evaluate(struct arena *arena, const struct value *value,
                                      const struct scope *scope, struct error *error)
{
    if (!template_has_expressions(value))
        return value;
    if (value->type == VALUE_STRING) {
        const struct parsed_string *parsed = template_parse(arena, value, scope, error);
        return parsed ? template_fill(arena, parsed, scope, error) : NULL;
    }
    return value->type == VALUE_LIST ? evaluate_list(arena, value, scope, error)
                                     : evaluate_map(arena, value, scope, error);
}

const struct value *template_from_condition(struct arena *arena, const struct value *condition,
                                            struct error *error)
{
    if (!value_is_scalar(condition)) {
        error_at(error, condition->at, "a condition must be an expression, not %s",
                 value_describe(arena, condition));
        return NULL;
    }
    const char *text = lone_text(arena, condition);
    if (!text && is_template(condition))
        return condition;
    const char *source = text_trim(arena, text ? text : coerce_text(arena, condition));
    if (!*source)
        return value_boolean(true);
    struct value *wrapped = value_string(arena, arena_format(arena, OPENER " %s " CLOSER, source));
    wrapped->at = condition->at;
    return wrapped;
}
