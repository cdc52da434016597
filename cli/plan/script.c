/* One cell's `run` steps, as a script for a workstation. */
#include "base/file.h"
#include "base/text.h"
#include "cli/plan/plan.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/unknown.h"

static const char preamble[] = {
#include "cli/plan/script.sh.bytes"
};

struct script {
    struct arena *arena;
    struct buffer *text;
    struct warnings *warnings;
};

static void add_comment(const struct script *script, const char *comment)
{
    struct strings lines = text_split(script->arena, comment, "\r\n");
    buffer_format(script->text, "# %s\n", text_join(script->arena, &lines, " "));
}

static void add_word(const struct script *script, const char *word)
{
    buffer_format(script->text, " %s", text_shell_quote(script->arena, word));
}

/* NAME=VALUE for those that are known. A secret, say, is left to the workstation's own. */
static struct strings assignments(const struct script *script, const struct value *env)
{
    struct arena *arena = script->arena;
    struct strings words = {0};
    if (!env)
        return words;
    array_each (variable, &env->members) {
        if (variable->value->unknown)
            add_comment(script, arena_format(arena, "%s is not set here, as it %s", variable->key,
                                             plan_waits_for(arena, variable->value)));
        else
            array_push(
                arena, &words,
                arena_format(arena, "%s=%s", variable->key, coerce_text(arena, variable->value)));
    }
    return words;
}

static void add_exports(const struct script *script, const struct value *env)
{
    struct strings variables = assignments(script, env);
    array_each (variable, &variables)
        buffer_format(script->text, "export %s\n", text_shell_quote(script->arena, *variable));
}

/* What keeps the step from being run as it stands, or NULL. */
static const char *blocked_by(struct arena *arena, const struct planned_step *step)
{
    struct value *needed = value_list(arena);
    if (unknown_truth(step->runs) == TRUTH_MAYBE)
        value_append(arena, needed, step->runs);
    value_append(arena, needed, step->script);
    value_append(arena, needed, step->shell);
    value_append(arena, needed, step->folder ? step->folder : &value_null);
    return unknown_collect(arena, needed, &(struct strings){0}) ? plan_waits_for(arena, needed)
                                                                : NULL;
}

static void add_run(const struct script *script, const struct planned_step *step)
{
    struct arena *arena = script->arena;
    const char *waiting = blocked_by(arena, step);
    if (waiting) {
        add_comment(script, arena_format(arena, "It %s, which --set can supply.", waiting));
        warn_at(script->warnings, step->written->at,
                "the script will not run '%s', which %s; use --set", step->name, waiting);
    }
    struct strings variables = assignments(script, step->env);
    const char *folder = step->folder ? coerce_text(arena, step->folder) : "";
    buffer_add_text(script->text, waiting ? "undecided" : "step");
    add_word(script, step->name);
    add_word(script, coerce_text(arena, step->shell));
    add_word(script, *folder ? folder : ".");
    array_each (variable, &variables)
        add_word(script, *variable);

    const char *body = coerce_text(arena, step->script);
    const char *end = "END";
    while (strstr(body, end))
        end = arena_format(arena, "%s_", end);
    bool may_fail = step->may_fail && unknown_truth(step->may_fail) == TRUTH_YES;
    buffer_format(script->text, " <<'%s'%s\n%s%s%s\n", end, may_fail ? " || true" : "", body,
                  text_ends_with(body, "\n") ? "" : "\n", end);
}

static void add_step(const struct script *script, const struct planned_step *step)
{
    struct arena *arena = script->arena;
    const char *uses = value_get_text(step->written, "uses", NULL);
    const char *place =
        arena_format(arena, "%s:%d", step->written->at.file, step->written->at.line);
    buffer_add_byte(script->text, '\n');
    if (unknown_truth(step->runs) == TRUTH_NO) {
        add_comment(script, arena_format(arena, "%s: skipped: %s", place, step->name));
    } else if (step->script) {
        add_comment(script, place);
        add_run(script, step);
    } else {
        add_comment(script,
                    arena_format(arena, "%s: left out: %s", place, uses ? uses : step->name));
    }
}

bool plan_print_script(struct invocation *invocation, const struct planned_cell *cell,
                       struct warnings *warnings, struct error *error)
{
    struct arena *arena = invocation->arena;
    if (!cell->steps.count)
        return error_set(error, STATUS_USAGE, "'%s' has no steps here", cell->name);
    SCOPED_BUFFER(text);
    struct script script = {arena, &text, warnings};
    const char *image = value_get_text(cell->placement.container, "image", NULL);
    buffer_add_text(&text, "#!/usr/bin/env bash\n");
    add_comment(&script, arena_format(arena, "The steps of %s%s%s", cell->name,
                                      image ? ", which GitHub runs in " : "", image ? image : ""));
    buffer_format(&text, "%s\n", preamble);
    add_exports(&script, value_get(cell->container, "env"));
    add_exports(&script, cell->env);
    array_each (step, &cell->steps)
        add_step(&script, step);

    /* In a file or a pipe the scripts must stay as they are, byte for byte. */
    if (!invocation->terminal.live)
        return descriptor_write(STDOUT_FILENO, text.bytes, text.length) ||
               error_system(error, "cannot write to stdout");
    terminal_write(&invocation->terminal, STYLE_PLAIN, text.bytes, text.length);
    return true;
}
