#include "matrix/expr/flow.h"

#include <strings.h>

#include "base/text.h"
#include "matrix/expr/tree.h"

static bool calls(const struct node *node, const char *name)
{
    return node->type == NODE_CALL && text_equal(node->function->name, name);
}

/* Whether the text of that operand can be in the node's value. */
static bool passes_on(const struct node *node, size_t operand)
{
    bool is_last = operand + 1 == node->operands.count;
    switch (node->type) {
    case NODE_INDEX:
        return operand == 0;
    case NODE_AND:
        return is_last; /* any other is the value only if it is empty, zero or false */
    case NODE_FILTER:
    case NODE_OR:
        return true;
    case NODE_CALL:
        if (calls(node, "case"))
            return operand % 2 || is_last;
        return !calls(node, "contains") && !calls(node, "startsWith") && !calls(node, "endsWith") &&
               !calls(node, "hashFiles");
    default:
        return false;
    }
}

/* The KEY of x.KEY or x['KEY']; NULL for any other node. */
static const char *key_of(const struct node *node)
{
    const struct node *key = node->type == NODE_INDEX ? node->operands.items[1] : NULL;
    return key && key->type == NODE_LITERAL && key->literal->type == VALUE_STRING
               ? key->literal->text
               : NULL;
}

static void add_references(struct arena *arena, const struct node *node, bool reaches_result,
                           struct references *references)
{
    const struct node *named = key_of(node) ? node->operands.items[0] : node;
    if (named->type == NODE_CONTEXT) {
        array_push(arena, references, {named->context, key_of(node), reaches_result});
        return;
    }
    for (size_t i = 0; i < node->operands.count; i++)
        add_references(arena, node->operands.items[i], reaches_result && passes_on(node, i),
                       references);
}

void flow_references(struct arena *arena, const struct expr *expr, struct references *references)
{
    add_references(arena, expr->root, true, references);
}

static bool goes_through(const struct node *node, const char *key)
{
    array_each (operand, &node->operands)
        if (goes_through(*operand, key))
            return true;
    return key_of(node) && strcasecmp(key_of(node), key) == 0;
}

void flow_contains_items(struct arena *arena, const struct expr *expr, const char *key,
                         struct exprs *items)
{
    const struct node *node = expr->root;
    if (calls(node, "contains") && goes_through(node->operands.items[0], key)) {
        struct expr *item = arena_new(arena, struct expr);
        *item = (struct expr){node->operands.items[1], expr->at};
        array_push(arena, items, item);
    }
    array_each (operand, &node->operands)
        flow_contains_items(arena, &(struct expr){*operand, expr->at}, key, items);
}
