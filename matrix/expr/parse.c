/* Precedence climbing, from tokens to a tree. */
#include <strings.h>
#include <sys/param.h>

#include "base/text.h"
#include "matrix/expr/lex.h"
#include "matrix/expr/tree.h"

/* Brackets add no depth to the tree, but each one takes stack. */
enum { NESTING_LIMIT = 500 };

static const struct binary {
    const char *symbol;
    enum node_type type;
    int precedence;
} binaries[] = {
    {"||", NODE_OR, 1},     {"&&", NODE_AND, 2},
    {"==", NODE_EQUAL, 3},  {"!=", NODE_NOT_EQUAL, 3},
    {"<", NODE_LESS, 4},    {"<=", NODE_LESS_OR_EQUAL, 4},
    {">", NODE_GREATER, 4}, {">=", NODE_GREATER_OR_EQUAL, 4},
};

struct parser {
    struct arena *arena;
    const char *text;
    struct position at;
    const struct scope *scope;
    struct token token;
    int nesting;
    struct error *error;
};

static void advance(struct parser *parser)
{
    parser->token = expr_lex(parser->arena, &parser->token);
}

static bool accept(struct parser *parser, const char *symbol)
{
    bool found = token_is(&parser->token, symbol);
    if (found)
        advance(parser);
    return found;
}

static struct node *unexpected(struct parser *parser)
{
    const struct token *token = &parser->token;
    if (token->type == TOKEN_END)
        error_at(parser->error, parser->at, "the expression ends too soon: %.200s", parser->text);
    else
        error_at(parser->error, parser->at, "unexpected '%.60s' at character %td of: %.200s%s",
                 token->text, token->start - parser->text + 1, parser->text,
                 *token->text == '"' ? " (strings take single quotes)" : "");
    return NULL;
}

static struct node *too_deep(struct parser *parser)
{
    error_at(parser->error, parser->at, "the expression is deeper than the limit of %d",
             EXPR_DEPTH_LIMIT);
    return NULL;
}

static struct node *new_node(struct parser *parser, enum node_type type)
{
    struct node *node = arena_new(parser->arena, struct node);
    *node = (struct node){.type = type, .depth = 1};
    return node;
}

static struct node *new_literal(struct parser *parser, const struct value *value)
{
    struct node *node = new_node(parser, NODE_LITERAL);
    node->literal = value;
    return node;
}

/* Returns `node` with the operand added. Either may be NULL for an error, which is passed on. */
static struct node *with_operand(struct parser *parser, struct node *node,
                                 const struct node *operand)
{
    if (!node || !operand)
        return NULL;
    if (operand->type == node->type && (node->type == NODE_AND || node->type == NODE_OR)) {
        array_each (inner, &operand->operands)
            array_push(parser->arena, &node->operands, *inner);
        node->depth = MAX(node->depth, operand->depth);
        return node;
    }
    array_push(parser->arena, &node->operands, operand);
    node->depth = MAX(node->depth, operand->depth + 1);
    return node->depth > EXPR_DEPTH_LIMIT ? too_deep(parser) : node;
}

static struct node *closed_by(struct parser *parser, struct node *node, const char *bracket)
{
    return !node || accept(parser, bracket) ? node : unexpected(parser);
}

static struct node *parse_binary(struct parser *parser, int precedence);

static const struct function *find_function(struct parser *parser, const char *name)
{
    struct strings names = {0};
    for (const struct function *function = expr_functions; function->name; function++) {
        bool forbidden = function->calls & parser->scope->forbidden;
        if (strcasecmp(function->name, name) != 0) {
            array_push(parser->arena, &names, function->name);
        } else if (forbidden) {
            error_at(parser->error, parser->at, "%s() can be called only in %s", function->name,
                     function->calls == CALLS_STATUS ? "an if" : "a step");
            return NULL;
        } else {
            return function;
        }
    }
    error_choice(parser->error, parser->at, "function", name, names.items);
    return NULL;
}

static struct node *parse_call(struct parser *parser, const char *name)
{
    const struct function *function = find_function(parser, name);
    if (!function)
        return NULL;
    struct node *call = new_node(parser, NODE_CALL);
    call->function = function;
    for (bool more = !token_is(&parser->token, ")"); call && more; more = accept(parser, ","))
        call = with_operand(parser, call, parse_binary(parser, 0));
    if (!call || !closed_by(parser, call, ")"))
        return NULL;

    const struct scope *scope = parser->scope;
    if (scope->usage && function->calls == CALLS_STATUS)
        scope->usage->status = true;
    size_t count = call->operands.count;
    size_t most = function->calls == CALLS_STATUS && !scope->in_job_condition ? 0 : function->most;
    size_t bound = count < function->fewest ? function->fewest : most;
    if (count < function->fewest || count > most)
        error_at(parser->error, parser->at, "%s takes at %s %zu argument%s, not %zu",
                 function->name, count < function->fewest ? "least" : "most", bound,
                 text_plural(bound), count);
    else if (text_equal(function->name, "case") && count % 2 == 0)
        error_at(parser->error, parser->at, "case takes pairs and then a default: an odd count");
    else
        return call;
    return NULL;
}

static struct node *parse_context(struct parser *parser, const char *name)
{
    const struct value *contexts = parser->scope->contexts;
    if (!value_get(contexts, name)) {
        struct strings names = value_keys(parser->arena, contexts);
        error_choice(parser->error, parser->at, "context", name, names.items);
        return NULL;
    }
    struct node *node = new_node(parser, NODE_CONTEXT);
    node->context = name;
    return node;
}

static void note_matrix_key(struct parser *parser, const struct node *container,
                            const struct node *key)
{
    struct usage *usage = parser->scope->usage;
    if (!usage || container->type != NODE_CONTEXT ||
        strcasecmp(container->context, "matrix") != 0 || key->type != NODE_LITERAL ||
        key->literal->type != VALUE_STRING)
        return;
    struct value *noted =
        value_string(usage->arena, arena_string(usage->arena, key->literal->text));
    noted->at = parser->at;
    array_push(usage->arena, &usage->matrix_keys, noted);
}

static struct node *parse_property(struct parser *parser)
{
    if (parser->token.type != TOKEN_NAME)
        return unexpected(parser);
    struct node *key = new_literal(parser, value_string(parser->arena, parser->token.text));
    advance(parser);
    return key;
}

/* Parses what follows a "." or a "[". */
static struct node *parse_index(struct parser *parser, struct node *container, bool dotted)
{
    if (accept(parser, "*"))
        return with_operand(parser, new_node(parser, NODE_FILTER), container);
    struct node *index = with_operand(parser, new_node(parser, NODE_INDEX), container);
    if (!index)
        return NULL;
    struct node *key = dotted ? parse_property(parser) : parse_binary(parser, 0);
    if (key)
        note_matrix_key(parser, container, key);
    return with_operand(parser, index, key);
}

static struct node *parse_operand(struct parser *parser)
{
    struct token first = parser->token;
    if (first.type != TOKEN_LITERAL && first.type != TOKEN_NAME && !token_is(&first, "("))
        return unexpected(parser);
    advance(parser);
    if (first.type == TOKEN_LITERAL)
        return new_literal(parser, first.literal);

    struct node *node;
    if (first.type != TOKEN_NAME)
        node = closed_by(parser, parse_binary(parser, 0), ")");
    else if (accept(parser, "("))
        node = parse_call(parser, first.text);
    else
        node = parse_context(parser, first.text);

    while (node) {
        if (accept(parser, "."))
            node = parse_index(parser, node, true);
        else if (accept(parser, "["))
            node = closed_by(parser, parse_index(parser, node, false), "]");
        else
            break;
    }
    return node;
}

static struct node *parse_unary(struct parser *parser)
{
    int negations = 0;
    while (accept(parser, "!"))
        negations++;
    struct node *node =
        ++parser->nesting > NESTING_LIMIT ? too_deep(parser) : parse_operand(parser);
    parser->nesting--;
    while (node && negations--)
        node = with_operand(parser, new_node(parser, NODE_NOT), node);
    return node;
}

static const struct binary *find_binary(const struct token *token)
{
    for (size_t i = 0; i < COUNT_OF(binaries); i++)
        if (token_is(token, binaries[i].symbol))
            return &binaries[i];
    return NULL;
}

/* Parses operators that bind tighter than `precedence`. */
static struct node *parse_binary(struct parser *parser, int precedence)
{
    struct node *left = parse_unary(parser);
    const struct binary *binary;
    while (left && (binary = find_binary(&parser->token)) && binary->precedence > precedence) {
        advance(parser);
        bool chains = left->type == binary->type && binary->type <= NODE_OR;
        if (!chains)
            left = with_operand(parser, new_node(parser, binary->type), left);
        if (left)
            left = with_operand(parser, left, parse_binary(parser, binary->precedence));
    }
    return left;
}

size_t expr_length(const char *text)
{
    size_t units = 0;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        units += ((*byte & 0xC0) != 0x80) + (*byte >= 0xF0);
    return units;
}

const struct expr *expr_parse(struct arena *arena, const char *text, struct position at,
                              const struct scope *scope, struct error *error)
{
    if (expr_length(text) > EXPR_LENGTH_LIMIT) {
        error_at(error, at, "the expression is longer than the limit of %d characters",
                 EXPR_LENGTH_LIMIT);
        return NULL;
    }

    struct parser parser = {.arena = arena, .text = text, .at = at, .scope = scope, .error = error};
    parser.token = (struct token){.start = text, .text = ""};
    advance(&parser);
    const struct node *root = parser.token.type == TOKEN_END ? new_literal(&parser, &value_null)
                                                             : parse_binary(&parser, 0);
    if (root && parser.token.type != TOKEN_END)
        root = unexpected(&parser);
    if (!root)
        return NULL;
    struct expr *expr = arena_new(arena, struct expr);
    *expr = (struct expr){root, at};
    return expr;
}
