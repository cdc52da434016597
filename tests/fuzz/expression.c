/* Any text is a value or an error, as an expression and as a template. */
#include <stdlib.h>

#include "base/data/json.h"
#include "matrix/expr/template.h"
#include "matrix/expr/unknown.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    SCOPED_ARENA(arena);
    struct error error = {0};
    const char *text = arena_copy(&arena, bytes, length);
    struct value *contexts = value_map(&arena);
    value_put(&arena, contexts, "vars", unknown_open_map(&arena, "vars"));
    value_put(&arena, contexts, "matrix",
              json_parse_leniently(&arena, "{gpu: 'h100', n: 4, list: [{id: 1}, null, [true]]}",
                                   (struct position){0}, &error));
    struct scope scope = {contexts};

    const struct expr *expr = expr_parse(&arena, text, (struct position){0}, &scope, &error);
    const struct value *results[] = {
        expr ? expr_evaluate(&arena, expr, &scope, &error) : NULL,
        template_evaluate(&arena, value_string(&arena, text), &scope, &error),
    };
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (results[i] ? !*json_text(&arena, results[i]) : error.status != STATUS_USAGE)
            abort();
    return 0;
}
