/* Values from a file that may hold ${{ }}. */
#pragma once

#include "matrix/expr/expr.h"

/* A string is a run of these: some literal text, then an expression unless the string ends. */
struct template_piece {
    const char *text;
    const char *source;
    const struct expr *expr; /* once it is parsed */
};
struct template_pieces ARRAY_OF(struct template_piece);

bool template_split(struct arena *arena, const struct value *string, struct template_pieces *pieces,
                    struct error *error);

/* Whether there is an expression anywhere in the tree, its keys included. */
bool template_has_expressions(const struct value *value);

/* Whether `value` is a string with both an expression and text outside any. */
bool template_has_text_around(const struct value *value);

/* Whether `value` needs evaluating: GitHub reads a lone ${{ 'text' }} as if it were that text. */
bool template_is_computed(const struct value *value);

/* Parses every expression in the tree without evaluating any. */
bool template_check(const struct value *value, const struct scope *scope, struct error *error);

/*
 * A copy of the tree with its expressions evaluated. A string that is exactly one ${{ }} takes the
 * result's type, and a list that it gives is spliced into a parent list; any other is text. The
 * key ${{ insert }} splices a map into its parent.
 * The `text` of an unknown result is the string with all that is known filled in.
 */
const struct value *template_evaluate(struct arena *arena, const struct value *value,
                                      const struct scope *scope, struct error *error);

/* template_evaluate in two steps, for a string with expressions that is evaluated many times. */
struct parsed_string;
const struct parsed_string *template_parse(struct arena *arena, const struct value *string,
                                           const struct scope *scope, struct error *error);
const struct value *template_fill(struct arena *arena, const struct parsed_string *parsed,
                                  const struct scope *scope, struct error *error);

/* The value of an `if`, in which ${{ }} is optional, as a template. A blank condition is true. */
const struct value *template_from_condition(struct arena *arena, const struct value *condition,
                                            struct error *error);
