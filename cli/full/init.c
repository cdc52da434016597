/* gridci init */
#include "orchestrator/init/init.h"

#include "base/text.h"
#include "cli/core/command.h"
#include "matrix/project/prepare.h"
#include "orchestrator/github/contract.h"

/* The Makefile says where this copy was cloned from. */
#ifndef GRIDCI_ORIGIN
#define GRIDCI_ORIGIN NULL
#endif

static struct value *outcome_to_value(struct arena *arena, const struct init_outcome *outcome)
{
    struct value *written = value_list(arena);
    struct value *kept = value_list(arena);
    struct value *omissions = value_list(arena);
    array_each (file, &outcome->files)
        value_append(arena, file->state == FILE_KEPT ? kept : written,
                     value_string(arena, file->name));
    array_each (omission, &outcome->omissions) {
        struct value *entry = value_map(arena);
        value_put_number(arena, entry, "line", omission->line);
        value_put_text(arena, entry, "what", omission->what);
        value_append(arena, omissions, entry);
    }
    struct value *map = value_map(arena);
    value_put(arena, map, "found", value_from_strings(arena, &outcome->findings));
    value_put(arena, map, "written", written);
    value_put(arena, map, "kept", kept);
    value_put(arena, map, "not-carried-over", omissions);
    return map;
}

static void print_diffs(struct invocation *invocation, const struct init_outcome *outcome)
{
    struct terminal *terminal = &invocation->terminal;
    array_each (file, &outcome->files) {
        if (!file->diff)
            continue;
        terminal_print(terminal, STYLE_BOLD, "--- %s%s\n+++ its update\n", file->path,
                       file->state == FILE_EDITED ? ", which was edited" : "");
        struct strings lines = text_split(invocation->arena, file->diff, "\r\n");
        array_each (line, &lines) {
            enum style style = **line == '-' ? STYLE_RED : STYLE_PLAIN;
            terminal_print(terminal, **line == '+' ? STYLE_GREEN : style, "%s\n", *line);
        }
    }
}

/* Returns how many files were written. */
static size_t print_files(struct terminal *terminal, const struct init_outcome *outcome)
{
    size_t written = 0;
    array_each (file, &outcome->files) {
        bool kept = file->state == FILE_KEPT;
        terminal_print(terminal, kept ? STYLE_YELLOW : STYLE_GREEN, kept ? "kept  " : "wrote ");
        terminal_print(terminal, STYLE_PLAIN, "%s%s%s\n", file->path,
                       file->backup ? "; yours is now " : "", file->backup ?: "");
        written += !kept;
    }
    return written;
}

static void print_update(struct terminal *terminal, const struct init_outcome *outcome)
{
    if (!print_files(terminal, outcome))
        terminal_print(terminal, STYLE_PLAIN, "The generated files are up to date.\n");
    else if (outcome->kept_source)
        terminal_print(terminal, STYLE_PLAIN,
                       "They build gridci from %s. If that is an older version than this one, "
                       "update again with --source.\n",
                       outcome->kept_source);
}

static void print_outcome(struct terminal *terminal, const struct init_request *request,
                          const struct init_outcome *outcome)
{
    array_each (finding, &outcome->findings)
        terminal_print(terminal, STYLE_PLAIN, "found %s\n", *finding);
    size_t written = print_files(terminal, outcome);
    if (written < outcome->files.count && !request->name)
        terminal_print(terminal, STYLE_DIM,
                       "gridci init --update brings the generated files up to date.\n");
    if (outcome->omissions.count)
        terminal_print(terminal, STYLE_YELLOW, "\nNot carried over from %s:\n", request->from);
    array_each (omission, &outcome->omissions)
        terminal_print(terminal, STYLE_PLAIN, "- line %d: %s\n", omission->line, omission->what);
    if (!written)
        return;

    size_t cells = outcome->project.cells.count;
    if (request->name) {
        const char *path = outcome->project.path;
        terminal_print(terminal, STYLE_PLAIN,
                       "\nNext:\n"
                       "- Put the cells, suites and inputs in %s, and run gridci init --update.\n"
                       "- Push. It runs each night, and on gridci dispatch --config %s.\n",
                       path, path);
        return;
    }
    terminal_print(
        terminal, STYLE_PLAIN,
        "\nNext:\n"
        "- Check the runners and devices in %s. gridci plan shows its %zu cell%s.\n"
        "- %s in " PREPARE_FILE ".\n"
        "  That action, Prepare, runs only on GitHub. Steps that compile your code belong\n"
        "  under `setup` in the project file, so that they run here too.\n"
        "- Install what the tests need on this machine, and try them with gridci run.\n"
        "- Push, and make the job '" CONTRACT_JOB_VERDICT "' a required check.\n",
        outcome->project.path, cells, text_plural(cells),
        request->from ? "Check the steps" : "Put what a runner must install");
}

static bool check_options(const struct options *options, struct error *error)
{
    if (options->job && !options->from)
        return error_set(error, STATUS_USAGE, "--job needs --from");
    if (options->name && (options->from || options->pages))
        return error_set(error, STATUS_USAGE,
                         "--name does not go with --from or --pages: a repository has one Prepare "
                         "action, and one site");
    if (options->force && !options->update && !options->name)
        return error_set(error, STATUS_USAGE, "--force needs --update");
    return !options->from || !options->update ||
           error_set(error, STATUS_USAGE, "--from writes your files, which --update leaves alone");
}

static bool run(struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    struct init_request request = {.name = options->name,
                                   .config = options->config,
                                   .source = options->source,
                                   .origin = GRIDCI_ORIGIN,
                                   .static_cells = options->static_cells,
                                   .pages = options->pages,
                                   .from = options->from,
                                   .job = options->job,
                                   .update = options->update,
                                   .force = options->force};
    struct init_outcome outcome;
    if (!check_options(options, error))
        return false;
    bool done = init_repository(invocation->arena, &request, &outcome, error);
    print_diffs(invocation, &outcome);
    if (!done)
        return false;
    if (options->update)
        print_update(&invocation->terminal, &outcome);
    else
        print_outcome(&invocation->terminal, &request, &outcome);
    return !options->json ||
           command_print_json(outcome_to_value(invocation->arena, &outcome), error);
}

const struct cli_command init_command = {
    .name = "init",
    .bit = FOR_INIT,
    .operands = "",
    .summary = "Writes gridci.yml and the workflows for this repository",
    .examples = "init\n"
                "init --from .github/workflows/test.yml\n"
                "init --update\n"
                "init --name bench\n"
                "init --pages --source https://git.example.org/tools/gridci@v1\n"
                "init --static --config ci/gridci.yml",
    .run = run,
};
