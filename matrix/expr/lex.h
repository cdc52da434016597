/* Splits an expression into tokens, with GitHub's idea of where each one ends. */
#pragma once

#include "base/data/value.h"

enum token_type {
    TOKEN_START, /* before the first */
    TOKEN_END,
    TOKEN_INVALID,
    TOKEN_LITERAL,
    TOKEN_NAME,
    TOKEN_SYMBOL, /* an operator or a bracket */
};

struct token {
    enum token_type type;
    const char *start; /* within the expression */
    const char *text;
    const struct value *literal;
};

/* The token after `previous`. Begin with `{.start = expression, .text = ""}`. */
struct token expr_lex(struct arena *arena, const struct token *previous);

bool token_is(const struct token *token, const char *symbol);
