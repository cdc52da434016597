/* Rewrites a job's expressions for the contexts of a project file or of a composite action. */
#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/lex.h"
#include "matrix/expr/template.h"
#include "matrix/project/contexts.h"
#include "orchestrator/init/importer.h"

static const char *const action_contexts[] = {"github", "runner",   "env", "steps",
                                              "job",    "strategy", NULL};

/* The runner sets a variable for each of these: GITHUB_SHA for github.sha. */
static const char *const in_environment[] = {"github.actor",
                                             "github.base_ref",
                                             "github.event_name",
                                             "github.head_ref",
                                             "github.ref",
                                             "github.ref_name",
                                             "github.repository",
                                             "github.run_attempt",
                                             "github.repository_owner",
                                             "github.run_id",
                                             "github.run_number",
                                             "github.sha",
                                             "runner.arch",
                                             "runner.name",
                                             "runner.os",
                                             NULL};

/* Were it empty outside Actions, a path that is built from it would start at the machine's root. */
#define RUNNER_FOLDER(variable) "(env." variable " || format('{0}/.gridci/tmp', github.workspace))"

struct rewriter {
    struct importer *importer;
    enum destination destination;
    bool is_condition;
    const struct value *step_env; /* which a suite's expressions do not see */
    const char *unsupported;      /* the first context that the destination lacks */
};

static char *convert_case(struct arena *arena, const char *text, int (*convert)(int))
{
    char *copy = arena_string(arena, text);
    for (char *letter = copy; *letter; letter++)
        *letter = (char)convert((unsigned char)*letter);
    return copy;
}

static const char *literal_of(struct arena *arena, const struct value *value)
{
    if (value->type != VALUE_STRING && value->type != VALUE_NULL)
        return coerce_text(arena, value);
    SCOPED_BUFFER(text);
    for (const char *cursor = coerce_text(arena, value); *cursor; cursor++)
        buffer_add(&text, *cursor == '\'' ? "''" : cursor, *cursor == '\'' ? 2 : 1);
    return arena_format(arena, "'%s'", buffer_text(&text));
}

/* gridci's workflow has none of this one's inputs, so each is fixed at its default. */
static const char *input_default(struct importer *importer, const char *name)
{
    const struct member *input =
        value_member(workflow_declared(importer->workflow, EVENT_CALL, "inputs"), name)
            ?: value_member(workflow_declared(importer->workflow, EVENT_DISPATCH, "inputs"), name);
    if (!input)
        return NULL;
    const struct value *fallback = value_get(input->value, "default");
    const struct value *required = value_get(input->value, "required");
    if (fallback ? template_has_expressions(fallback) : required && required->boolean)
        return NULL;
    const char *literal = literal_of(importer->arena, fallback ?: &value_null);
    importer_omit(importer, input->at, "the input %s, which is now always %s", name, literal);
    return literal;
}

static void add_expression(struct rewriter *rewriter, struct buffer *text, const char *source);

/* An expression that gives the text of one of the step's variables. */
static const char *inline_variable(struct rewriter *rewriter, const struct value *variable)
{
    struct arena *arena = rewriter->importer->arena;
    struct rewriter of_job = {rewriter->importer, TO_PROJECT, rewriter->is_condition};
    struct template_pieces pieces = {0};
    SCOPED_BUFFER(format);
    SCOPED_BUFFER(arguments);
    template_split(arena, value_string(arena, coerce_text(arena, variable)), &pieces,
                   &(struct error){0});
    array_each (piece, &pieces) {
        for (const char *c = piece->text; *c; c++)
            buffer_format(&format, strchr("{}'", *c) ? "%c%c" : "%c", *c, *c);
        if (!piece->source)
            break;
        buffer_format(&format, "{%td}", piece - pieces.items);
        buffer_add_text(&arguments, ", ");
        add_expression(&of_job, &arguments, piece->source);
    }
    rewriter->unsupported = rewriter->unsupported ?: of_job.unsupported;
    if (!arguments.length)
        return literal_of(arena, value_string(arena, coerce_text(arena, variable)));
    return arena_format(arena, "format('%s'%s)", buffer_text(&format), buffer_text(&arguments));
}

/* The replacement for `context.property`, or NULL. */
static const char *replace_property(struct rewriter *rewriter, const char *context,
                                    const char *property)
{
    struct arena *arena = rewriter->importer->arena;
    const char *path =
        convert_case(arena, arena_format(arena, "%s.%s", context, property), tolower);
    if (text_equal(context, "inputs"))
        return input_default(rewriter->importer, property);
    if (rewriter->destination == TO_PREPARE)
        return text_equal(path, "secrets.github_token") ? "github.token" : NULL;
    if (text_equal(context, "env"))
        return inline_variable(rewriter, value_get(rewriter->step_env, property));
    if (text_equal(path, "runner.temp"))
        return RUNNER_FOLDER("RUNNER_TEMP");
    if (text_equal(path, "runner.workspace"))
        return RUNNER_FOLDER("RUNNER_WORKSPACE");
    if (text_equal(path, "github.workspace") ||
        (rewriter->is_condition && text_equal(context, "github") &&
         text_index(path + strlen("github."), contexts_github_keys) >= 0))
        return path;
    if (text_index(path, in_environment) < 0)
        return NULL;
    return arena_format(arena, "env.%s_%s", convert_case(arena, context, toupper),
                        convert_case(arena, property, toupper));
}

/* The replacement for the context that `token` names. Moves `token` past a replaced property. */
static const char *replace_context(struct rewriter *rewriter, struct token *token)
{
    struct arena *arena = rewriter->importer->arena;
    const char *context = convert_case(arena, token->text, tolower);
    bool to_prepare = rewriter->destination == TO_PREPARE;
    if (text_equal(context, "matrix"))
        return to_prepare ? "fromJSON(inputs.cell)" : token->text;

    struct token dot = expr_lex(arena, token);
    struct token property = expr_lex(arena, &dot);
    bool dotted = token_is(&dot, ".") && property.type == TOKEN_NAME;
    bool of_step = dotted && value_get(rewriter->step_env, property.text);
    if (to_prepare ? text_index(context, action_contexts) >= 0
                   : text_equal(context, "env") && !of_step)
        return token->text;

    const char *replacement = dotted ? replace_property(rewriter, context, property.text) : NULL;
    if (replacement)
        *token = property;
    else if (!rewriter->unsupported)
        rewriter->unsupported =
            dotted ? arena_format(arena, "%s.%s", context, property.text) : context;
    return replacement ?: "";
}

static void add_expression(struct rewriter *rewriter, struct buffer *text, const char *source)
{
    struct arena *arena = rewriter->importer->arena;
    struct token previous = {.start = source, .text = ""};
    for (struct token token; (token = expr_lex(arena, &previous)).type != TOKEN_END;
         previous = token) {
        const char *gap = previous.start + strlen(previous.text);
        buffer_add(text, gap, (size_t)(token.start - gap));
        struct token next = expr_lex(arena, &token);
        bool is_context =
            token.type == TOKEN_NAME && !token_is(&previous, ".") && !token_is(&next, "(");
        buffer_add_text(text, is_context ? replace_context(rewriter, &token) : token.text);
    }
}

static const char *rewrite_text(struct rewriter *rewriter, const char *written)
{
    struct arena *arena = rewriter->importer->arena;
    struct template_pieces pieces = {0};
    if (!template_split(arena, value_string(arena, written), &pieces, &(struct error){0}))
        return written;
    SCOPED_BUFFER(text);
    array_each (piece, &pieces) {
        buffer_add_text(&text, piece->text);
        if (!piece->source)
            break;
        buffer_add_text(&text, "${{ ");
        add_expression(rewriter, &text, piece->source);
        buffer_add_text(&text, " }}");
    }
    return buffer_keep(&text, arena);
}

static const struct value *rewrite(struct rewriter *rewriter, const struct value *value)
{
    struct value *copy = value_copy(rewriter->importer->arena, value);
    if (copy->type == VALUE_STRING)
        copy->text = rewrite_text(rewriter, copy->text);
    array_each (item, &copy->items)
        *item = rewrite(rewriter, *item);
    array_each (member, &copy->members)
        member->value = rewrite(rewriter, member->value);
    return copy;
}

const struct value *carry_value(struct importer *importer, enum destination destination,
                                const char *owner, const char *key, const struct value *value)
{
    if (!value)
        return NULL;
    struct rewriter rewriter = {importer, destination, text_equal(key, "if"), importer->step_env};
    const struct value *copy;
    if (rewriter.is_condition && value->type == VALUE_STRING && !template_has_expressions(value)) {
        SCOPED_BUFFER(text);
        add_expression(&rewriter, &text, value->text);
        copy = value_string(importer->arena, buffer_keep(&text, importer->arena));
    } else {
        copy = rewrite(&rewriter, value);
    }
    if (rewriter.unsupported)
        importer_omit(importer, value->at, "%s: its %s uses %s, which %s", owner, key,
                      rewriter.unsupported,
                      destination == TO_PROJECT ? "is not carried into a project file"
                                                : "an action cannot read");
    return rewriter.unsupported ? NULL : copy;
}

const struct value *carry_members(struct importer *importer, enum destination destination,
                                  const char *owner, const char *key, const struct value *map)
{
    struct arena *arena = importer->arena;
    if (!map || map->type != VALUE_MAP)
        return carry_value(importer, destination, owner, key, map);
    struct value *copy = value_map(arena);
    array_each (member, &map->members) {
        const char *name = arena_format(arena, "%s.%s of %s", key, member->key, owner);
        const struct value *value =
            carry_value(importer, destination, name, "value", member->value);
        if (value)
            value_put(arena, copy, member->key, value);
    }
    return copy->members.count ? copy : NULL;
}
