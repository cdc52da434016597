/* Walks an expression's tree. */
#include "matrix/expr/coerce.h"
#include "matrix/expr/tree.h"
#include "matrix/expr/unknown.h"

bool expr_check_size(struct evaluation *evaluation, const struct buffer *text)
{
    return evaluation->text_made + text->length <= EXPR_MEMORY_LIMIT ||
           error_at(evaluation->error, evaluation->at,
                    "the expression makes more than the limit of %d MiB of text",
                    EXPR_MEMORY_LIMIT >> 20);
}

const struct value *expr_make_string(struct evaluation *evaluation, const struct buffer *text)
{
    if (!expr_check_size(evaluation, text))
        return NULL;
    evaluation->text_made += text->length;
    return value_string(evaluation->arena, buffer_keep(text, evaluation->arena));
}

/* NULL if there is no such element. */
static const struct value *element(struct arena *arena, const struct value *container,
                                   const struct value *key)
{
    if (container->type == VALUE_MAP || container->type == VALUE_UNKNOWN)
        return value_is_scalar(key) ? unknown_member(arena, container, coerce_text(arena, key))
                                    : NULL;
    double index = coerce_number(key);
    bool within = index >= 0 && index < (double)container->items.count;
    return within ? container->items.items[(size_t)index] : NULL;
}

static struct value *new_filtered(struct arena *arena)
{
    struct value *list = value_list(arena);
    list->filtered = true;
    return list;
}

static const struct value *index_into(struct arena *arena, const struct value *container,
                                      const struct value *key)
{
    if (!container->filtered) {
        const struct value *found = element(arena, container, key);
        return found ? found : &value_null;
    }
    struct value *list = new_filtered(arena);
    array_each (item, &container->items) {
        const struct value *found = element(arena, *item, key);
        if (found)
            value_append(arena, list, found);
    }
    return list;
}

static void append_children(struct arena *arena, struct value *list, const struct value *container)
{
    if (container->unknown)
        value_append(arena, list, unknown_from(arena, &container->unknown->awaited));
    array_each (item, &container->items)
        value_append(arena, list, *item);
    array_each (member, &container->members)
        value_append(arena, list, member->value);
}

static const struct value *filter(struct arena *arena, const struct value *container)
{
    struct value *list = new_filtered(arena);
    if (!container->filtered)
        append_children(arena, list, container);
    else
        array_each (item, &container->items)
            append_children(arena, list, *item);
    return list;
}

/* Gives the operand that decided it, not a boolean. */
static const struct value *evaluate_chain(struct evaluation *evaluation, const struct node *node)
{
    bool is_or = node->type == NODE_OR;
    const struct value *value = value_boolean(!is_or);
    array_each (operand, &node->operands) {
        const struct value *next = expr_evaluate_node(evaluation, *operand);
        /* An operand that the run may never reach is no error yet. */
        if (!next)
            return unknown_truth(value) == TRUTH_MAYBE ? value : NULL;
        value = (is_or ? unknown_or : unknown_and)(evaluation->arena, value, next);
        if (unknown_truth(value) == (is_or ? TRUTH_YES : TRUTH_NO))
            break;
    }
    return value;
}

static bool satisfies(enum node_type comparison, enum order order)
{
    switch (comparison) {
    case NODE_EQUAL:
        return order == ORDER_EQUAL;
    case NODE_NOT_EQUAL:
        return order != ORDER_EQUAL;
    case NODE_LESS:
        return order == ORDER_LESS;
    case NODE_LESS_OR_EQUAL:
        return order == ORDER_LESS || order == ORDER_EQUAL;
    case NODE_GREATER:
        return order == ORDER_GREATER;
    default:
        return order == ORDER_GREATER || order == ORDER_EQUAL;
    }
}

/* The result if its operands leave it unknown, or NULL. Only functions look inside theirs. */
static const struct value *unknown_result(struct arena *arena, const struct node *node,
                                          const struct values *operands)
{
    struct strings awaited = {0};
    bool unknown = false;
    array_each (operand, operands)
        if (node->type == NODE_CALL || (*operand)->type == VALUE_UNKNOWN)
            unknown |= unknown_collect(arena, *operand, &awaited);
    return unknown ? unknown_from(arena, &awaited) : NULL;
}

/* Evaluates a node that needs the values of all its operands. */
static const struct value *evaluate_strictly(struct evaluation *evaluation, const struct node *node)
{
    struct arena *arena = evaluation->arena;
    struct values operands = {0};
    array_each (operand, &node->operands) {
        const struct value *value = expr_evaluate_node(evaluation, *operand);
        if (!value)
            return NULL;
        array_push(arena, &operands, value);
    }
    const struct value *unknown = unknown_result(arena, node, &operands);
    if (!operands.count || node->type == NODE_CALL)
        return unknown ? unknown : node->function->call(evaluation, &operands);

    const struct value *first = operands.items[0];
    const struct value *second = operands.items[1];
    switch (node->type) {
    case NODE_INDEX:
        return second->type == VALUE_UNKNOWN ? unknown : index_into(arena, first, second);
    case NODE_FILTER:
        return filter(arena, first);
    case NODE_NOT:
        return unknown_truth(first) == TRUTH_MAYBE
                   ? unknown
                   : value_boolean(unknown_truth(first) == TRUTH_NO);
    default:
        return unknown ? unknown
                       : value_boolean(satisfies(node->type, coerce_compare(first, second)));
    }
}

const struct value *expr_evaluate_node(struct evaluation *evaluation, const struct node *node)
{
    if (node->type == NODE_LITERAL)
        return node->literal;
    if (node->type == NODE_CONTEXT)
        return value_get(evaluation->scope->contexts, node->context);
    if (node->type == NODE_AND || node->type == NODE_OR)
        return evaluate_chain(evaluation, node);
    if (node->type == NODE_CALL && node->function->call_lazily)
        return node->function->call_lazily(evaluation, node);
    return evaluate_strictly(evaluation, node);
}

const struct value *expr_evaluate(struct arena *arena, const struct expr *expr,
                                  const struct scope *scope, struct error *error)
{
    struct evaluation evaluation = {.arena = arena, .scope = scope, .at = expr->at, .error = error};
    return expr_evaluate_node(&evaluation, expr->root);
}
