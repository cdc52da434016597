/* The functions that an expression can call. */
#include <ctype.h>
#include <stdlib.h>

#include "base/data/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/tree.h"
#include "matrix/expr/unknown.h"

static bool text_contains(const char *text, const char *part)
{
    return strstr(text, part) != NULL;
}

/* Applies `test` to two scalars as text, ignoring case. */
static const struct value *test_texts(struct evaluation *evaluation, const struct values *arguments,
                                      bool (*test)(const char *, const char *))
{
    if (!value_is_scalar(arguments->items[0]) || !value_is_scalar(arguments->items[1]))
        return value_boolean(false);
    SCOPED_BUFFER(text);
    SCOPED_BUFFER(part);
    unicode_add_upper(&text, coerce_text(evaluation->arena, arguments->items[0]));
    unicode_add_upper(&part, coerce_text(evaluation->arena, arguments->items[1]));
    return value_boolean(test(buffer_text(&text), buffer_text(&part)));
}

static const struct value *contains(struct evaluation *evaluation, const struct values *arguments)
{
    array_each (item, &arguments->items[0]->items)
        if (coerce_equal(*item, arguments->items[1]))
            return value_boolean(true);
    return test_texts(evaluation, arguments, text_contains);
}

static const struct value *starts_with(struct evaluation *evaluation,
                                       const struct values *arguments)
{
    return test_texts(evaluation, arguments, text_starts_with);
}

static const struct value *ends_with(struct evaluation *evaluation, const struct values *arguments)
{
    return test_texts(evaluation, arguments, text_ends_with);
}

struct formatting {
    struct buffer *text;
    const struct value **arguments; /* each evaluated when first named, and only then */
    struct strings awaited;
    bool unknown;
};

/* Adds the argument that the "{N}" at `field` names, and returns what follows it. */
static const char *add_field(struct evaluation *evaluation, const struct node *call,
                             const char *pattern, const char *field, struct formatting *formatting)
{
    char *end = NULL;
    size_t index =
        *field == '{' && isdigit((unsigned char)field[1]) ? strtoul(field + 1, &end, 10) : 0;
    if (!end || *end != '}') {
        error_at(evaluation->error, evaluation->at,
                 "format: a brace must be part of {N} or doubled: '%.200s'", pattern);
        return NULL;
    }
    if (index >= call->operands.count - 1) {
        error_at(evaluation->error, evaluation->at, "format: no argument for {%zu} in '%.200s'",
                 index, pattern);
        return NULL;
    }
    const struct value **argument = &formatting->arguments[index];
    if (!*argument &&
        !(*argument = expr_evaluate_node(evaluation, call->operands.items[index + 1])))
        return NULL;
    if ((*argument)->type == VALUE_UNKNOWN)
        formatting->unknown = unknown_collect(evaluation->arena, *argument, &formatting->awaited);
    else
        buffer_add_text(formatting->text, coerce_text(evaluation->arena, *argument));
    return expr_check_size(evaluation, formatting->text) ? end + 1 : NULL;
}

/* An argument that the pattern does not name is never evaluated, so it cannot fail. */
static const struct value *format(struct evaluation *evaluation, const struct node *call)
{
    const struct value *first = expr_evaluate_node(evaluation, call->operands.items[0]);
    if (!first)
        return NULL;
    struct arena *arena = evaluation->arena;
    if (first->type == VALUE_UNKNOWN)
        return unknown_from(arena, &first->unknown->awaited);
    const char *pattern = coerce_text(arena, first);
    SCOPED_BUFFER(text);
    struct formatting formatting = {
        &text, arena_new_array(arena, const struct value *, call->operands.count)};
    for (const char *cursor = pattern; *cursor;) {
        bool brace = *cursor == '{' || *cursor == '}';
        if (!brace || cursor[1] == *cursor) {
            buffer_add_byte(&text, *cursor);
            cursor += brace ? 2 : 1;
        } else if (!(cursor = add_field(evaluation, call, pattern, cursor, &formatting))) {
            return NULL;
        }
    }
    return formatting.unknown ? unknown_from(arena, &formatting.awaited)
                              : expr_make_string(evaluation, &text);
}

static const struct value *join(struct evaluation *evaluation, const struct values *arguments)
{
    struct arena *arena = evaluation->arena;
    const struct value *list = arguments->items[0];
    if (value_is_scalar(list))
        return value_string(arena, coerce_text(arena, list));

    const struct value *given = arguments->items[1];
    const char *separator = given && value_is_scalar(given) ? coerce_text(arena, given) : ",";
    SCOPED_BUFFER(text);
    for (size_t i = 0; i < list->items.count && text.length <= EXPR_MEMORY_LIMIT; i++)
        buffer_format(&text, "%s%s", i ? separator : "", coerce_text(arena, list->items.items[i]));
    return expr_make_string(evaluation, &text);
}

/* Not json_add: toJSON spells numbers as expressions do, even where that is no JSON (NaN). */
static void add_json(struct arena *arena, struct buffer *text, const struct value *value,
                     int indent)
{
    if (value_is_scalar(value)) {
        if (value->type == VALUE_NUMBER)
            buffer_add_text(text, coerce_text(arena, value));
        else
            json_add(text, value, JSON_ONE_LINE);
        return;
    }
    bool is_map = value->type == VALUE_MAP;
    size_t count = is_map ? value->members.count : value->items.count;
    buffer_add_byte(text, is_map ? '{' : '[');
    for (size_t i = 0; i < count && text->length <= EXPR_MEMORY_LIMIT; i++) {
        buffer_format(text, "%s\n%*s", i ? "," : "", indent + 2, "");
        const struct member *member = is_map ? &value->members.items[i] : NULL;
        if (member)
            buffer_format(text, "%s: ", json_text(arena, value_string(arena, member->key)));
        add_json(arena, text, member ? member->value : value->items.items[i], indent + 2);
    }
    if (count)
        buffer_format(text, "\n%*s", indent, "");
    buffer_add_byte(text, is_map ? '}' : ']');
}

static const struct value *to_json(struct evaluation *evaluation, const struct values *arguments)
{
    SCOPED_BUFFER(text);
    SCOPED_ARENA(scratch);
    add_json(&scratch, &text, arguments->items[0], 0);
    return expr_make_string(evaluation, &text);
}

static const struct value *from_json(struct evaluation *evaluation, const struct values *arguments)
{
    const char *text = coerce_text(evaluation->arena, arguments->items[0]);
    const struct value *value =
        json_parse_leniently(evaluation->arena, text, evaluation->at, evaluation->error);
    if (!value)
        error_set(evaluation->error, STATUS_USAGE, "%s, in fromJSON('%.200s')",
                  evaluation->error->message, text);
    return value;
}

static const struct value *choose_case(struct evaluation *evaluation, const struct node *call)
{
    const struct node *const *operands = call->operands.items;
    size_t last = call->operands.count - 1;
    for (size_t i = 0; i < last; i += 2) {
        const struct value *predicate = expr_evaluate_node(evaluation, operands[i]);
        if (!predicate)
            return NULL;
        if (unknown_truth(predicate) == TRUTH_MAYBE)
            return unknown_from(evaluation->arena, &predicate->unknown->awaited);
        if (predicate->type != VALUE_BOOLEAN && predicate->type != VALUE_UNKNOWN) {
            error_at(evaluation->error, evaluation->at,
                     "case: a predicate must be a boolean, not %s",
                     value_describe(evaluation->arena, predicate));
            return NULL;
        }
        if (unknown_truth(predicate) == TRUTH_YES)
            return expr_evaluate_node(evaluation, operands[i + 1]);
    }
    return expr_evaluate_node(evaluation, operands[last]);
}

/* Whether the job that `id` names in `needs` ended with `result`. */
static const struct value *job_ended(struct evaluation *evaluation, const struct value *id,
                                     const char *result)
{
    const struct value *needs = value_get(evaluation->scope->contexts, "needs");
    const struct value *job = value_get(needs, coerce_text(evaluation->arena, id));
    return job ? unknown_equals(evaluation->arena, value_get(job, "result"), result)
               : value_boolean(false);
}

static const struct value *success(struct evaluation *evaluation, const struct values *jobs)
{
    const struct value *so_far = evaluation->scope->success;
    const struct value *all = so_far && !jobs->count ? so_far : value_boolean(true);
    array_each (id, jobs)
        all = unknown_and(evaluation->arena, all, job_ended(evaluation, *id, "success"));
    return all;
}

static const struct value *failure(struct evaluation *evaluation, const struct values *jobs)
{
    const struct value *so_far = evaluation->scope->failure;
    const struct value *any = so_far && !jobs->count ? so_far : value_boolean(false);
    array_each (id, jobs)
        any = unknown_or(evaluation->arena, any, job_ended(evaluation, *id, "failure"));
    return any;
}

/* always() and cancelled(): expressions are evaluated for a run that nobody cancels. */
static const struct value *is_always(struct evaluation *evaluation, const struct node *call)
{
    (void)evaluation;
    return value_boolean(text_equal(call->function->name, "always"));
}

const struct function expr_functions[] = {
    {"contains", 2, 2, .call = contains},
    {"startsWith", 2, 2, .call = starts_with},
    {"endsWith", 2, 2, .call = ends_with},
    {"format", 1, EXPR_ARGUMENT_LIMIT, .call_lazily = format},
    {"join", 1, 2, .call = join},
    {"toJSON", 1, 1, .call = to_json},
    {"fromJSON", 1, 1, .call = from_json},
    {"case", 3, EXPR_ARGUMENT_LIMIT, .call_lazily = choose_case},
    {"hashFiles", 1, EXPR_ARGUMENT_LIMIT, .call = expr_hash_files, .calls = CALLS_HASH_FILES},
    {"success", 0, EXPR_ARGUMENT_LIMIT, .call = success, .calls = CALLS_STATUS},
    {"failure", 0, EXPR_ARGUMENT_LIMIT, .call = failure, .calls = CALLS_STATUS},
    {"cancelled", 0, 0, .call_lazily = is_always, .calls = CALLS_STATUS},
    {"always", 0, 0, .call_lazily = is_always, .calls = CALLS_STATUS},
    {0},
};
