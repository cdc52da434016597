/* The inputs of a workflow or a project, from what it declares and what it is given. */
#pragma once

#include "matrix/expr/expr.h"

enum { INPUTS_LIMIT = 25 }; /* of a dispatch */

struct inputs_request {
    const struct value *declared; /* or NULL */
    const struct value *given;    /* a map, whose values are turned into the declared types */
    const struct scope *scope;    /* for defaults that hold expressions; NULL if none can */

    /* An input with neither a value nor a default is empty, unless these make it unknown. */
    bool required_are_unknown;
    bool all_are_unknown;
};

/* The `inputs` context. An undeclared, mistyped or missing required input is an error. */
struct value *inputs_resolve(struct arena *arena, const struct inputs_request *request,
                             struct error *error);

/* A map of strings from the NAME=VALUE of each -f. */
struct value *inputs_parse(struct arena *arena, const struct strings *assignments,
                           struct error *error);
