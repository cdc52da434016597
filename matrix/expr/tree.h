/* What the parser, the evaluator and the functions share. Others include expr.h. */
#pragma once

#include "base/buffer.h"
#include "matrix/expr/expr.h"

enum node_type {
    NODE_LITERAL,
    NODE_CONTEXT,
    NODE_CALL,
    NODE_INDEX,  /* operands: the container and the key */
    NODE_FILTER, /* `.*` on its one operand */
    NODE_NOT,
    NODE_AND, /* of any number of operands, so that a long chain is not deep */
    NODE_OR,
    NODE_EQUAL,
    NODE_NOT_EQUAL,
    NODE_LESS,
    NODE_LESS_OR_EQUAL,
    NODE_GREATER,
    NODE_GREATER_OR_EQUAL,
};

struct node {
    enum node_type type;
    int depth;
    const struct value *literal;
    const char *context;
    const struct function *function;
    struct ARRAY_OF(const struct node *) operands;
};

struct expr {
    const struct node *root;
    struct position at;
};

struct evaluation {
    struct arena *arena;
    const struct scope *scope;
    struct position at;
    size_t text_made;
    struct error *error;
};

struct function {
    const char *name;
    size_t fewest, most; /* arguments */
    /* One of these two is set: the second decides for itself which arguments to evaluate. */
    const struct value *(*call)(struct evaluation *evaluation, const struct values *arguments);
    const struct value *(*call_lazily)(struct evaluation *evaluation, const struct node *call);
    unsigned calls; /* CALLS_..., if it is one of those */
};

/* Ends with an entry that has no name. */
extern const struct function expr_functions[];

const struct value *expr_evaluate_node(struct evaluation *evaluation, const struct node *node);

/* Fails if making `text` would take the evaluation past its memory limit. */
bool expr_check_size(struct evaluation *evaluation, const struct buffer *text);

/* Makes a string and counts it against the memory limit. */
const struct value *expr_make_string(struct evaluation *evaluation, const struct buffer *text);

const struct value *expr_hash_files(struct evaluation *evaluation, const struct values *arguments);
