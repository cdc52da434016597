/* gridci test */
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/command.h"
#include "runners/report/folder.h"
#include "runners/suite.h"

static const struct cell *cell_from_command(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    const char *kind = options->as ? options->as : "run";
    struct strings kinds = suite_kind_names(arena);
    if (options->config || options->cell || options->only.count) {
        error_set(
            error, STATUS_USAGE,
            "a command after -- runs without a project, so without --config, --cell or --only");
        return NULL;
    }
    if (text_index(kind, kinds.items) < 0) {
        error_choice(error, (struct position){.file = "--as"}, "kind", kind, kinds.items);
        return NULL;
    }
    struct cell *cell = arena_new(arena, struct cell);
    *cell = cell_without_project(arena, &options->settings);
    struct suite suite = {
        .name = kind, .kind = kind, .folder = cell->folder, .settings = cell->settings};
    suite.subjects = suite.command = options->after_dashes;
    array_push(arena, &cell->suites, suite);
    return cell;
}

static const char *spell_command(struct arena *arena, const struct strings *words)
{
    SCOPED_BUFFER(text);
    array_each (word, words)
        buffer_format(&text, "%s %s", text.length ? "" : " --", text_shell_quote(arena, *word));
    return buffer_keep(&text, arena);
}

static bool print_result(struct arena *arena, const char *out, struct error *error)
{
    SCOPED_BUFFER(text);
    return file_read(path_join(arena, out, FOLDER_RESULT), SIZE_MAX, &text, error) &&
           (descriptor_write(STDOUT_FILENO, text.bytes, text.length) ||
            error_system(error, "cannot write to stdout"));
}

static bool run(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct project *project = options->after_dashes.count ? NULL : arena_new(arena, struct project);
    if (project && options->as)
        return error_set(error, STATUS_USAGE, "--as needs a command after --");
    const struct cell *cell = project ? command_load_cell(invocation, project, error)
                                      : cell_from_command(invocation, error);
    if (!cell)
        return false;

    struct run_options run_options = {
        .out = options->out ? options->out
                            : command_results_folder(invocation, project, cell, NULL, error),
        .tests = options->tests,
        .terminal = &invocation->terminal,
        .verbose = options->verbose,
        .repeat_before = command_to_repeat(invocation, project, cell),
        .repeat_after = spell_command(arena, &options->after_dashes),
    };
    struct supervisor supervisor;
    struct result result;
    if (!run_options.out || !guardian_start(arena, &supervisor, error) ||
        !run_cell(arena, &supervisor, cell, &run_options, &result, error))
        return false;
    invocation->status = result_exit_status(&result);
    return !options->json || print_result(arena, run_options.out, error);
}

const struct cli_command test_command = {
    .name = "test",
    .bit = FOR_TEST,
    .operands = "[-- COMMAND...]",
    .takes_dashes = true,
    .summary = "Runs one cell here: health, set-up, checks and suites",
    .examples = "test --cell cpu-f32\n"
                "test --cell '{\"device\": \"cuda\", \"dtype\": \"f16\"}' --tests '*softmax*'\n"
                "test --timeout 60s --reruns 2 -- ./build/smoke --quick\n"
                "test --as kernels -- add_test.c",
    .run = run,
};
