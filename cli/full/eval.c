/* gridci eval */
#include "base/data/document.h"
#include "base/data/json.h"
#include "base/process/environment.h"
#include "base/text.h"
#include "cli/core/command.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/template.h"

static bool find_scope(struct invocation *invocation, struct scope *scope, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    if (options->context) {
        const struct value *file = scope->contexts = document_load(arena, options->context, error);
        return file && (file->type == VALUE_MAP ||
                        error_at(error, file->at, "contexts must be a map of names, not %s",
                                 value_describe(arena, file)));
    }
    if (options->cell || options->config || options->event || options->ref ||
        options->inputs.count || options->set.count) {
        struct project project;
        const struct cell *cell = command_load_cell(invocation, &project, error);
        if (cell)
            *scope = (struct scope){cell->contexts, cell->folder};
        return cell != NULL;
    }
    struct environment environment = environment_inherited(arena);
    struct value *contexts = value_map(arena);
    value_put(arena, contexts, "env", environment_to_value(arena, &environment));
    scope->contexts = contexts;
    return true;
}

/* As people paste it: with or without ${{ }}. */
static const struct value *evaluate(struct arena *arena, const char *text,
                                    const struct scope *scope, struct error *error)
{
    if (text_starts_with(text, "${{"))
        return template_evaluate(arena, value_string(arena, text), scope, error);
    const struct expr *expr = expr_parse(arena, text, (struct position){0}, scope, error);
    return expr ? expr_evaluate(arena, expr, scope, error) : NULL;
}

static bool run(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct scope scope = {.workspace = "."};
    if (!options->operands.count)
        return error_set(error, STATUS_USAGE, "eval needs an expression");
    if (!find_scope(invocation, &scope, error))
        return false;
    const struct value *value = evaluate(arena, options->operands.items[0], &scope, error);
    if (!value)
        return false;
    if (options->json)
        return command_print_json(value, error);

    SCOPED_BUFFER(text);
    if (value_is_scalar(value))
        buffer_add_text(&text, coerce_text(arena, value));
    else
        json_add(&text, value, JSON_INDENTED);
    terminal_print(&invocation->terminal, STYLE_PLAIN, "%s\n", buffer_text(&text));
    return true;
}

const struct cli_command eval_command = {
    .name = "eval",
    .bit = FOR_EVAL,
    .operands = "[--] EXPRESSION",
    .most_operands = 1,
    .summary = "Evaluates an expression as GitHub would",
    .examples = "eval \"contains('h100-sxm', 'H100')\"\n"
                "eval --cell cuda-f16 matrix.dtype\n"
                "eval --context contexts.json --json -- 'github.event.*.id'",
    .run = run,
};
