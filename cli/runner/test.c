/* gridci test */
#include "cli/runner/test.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/core/container.h"
#include "cli/core/typed_suite.h"
#include "matrix/expr/field.h"
#include "matrix/project/prepare.h"
#include "results/files.h"
#include "results/run.h"
#include "runners/compare/compare.h"

enum { MOST_REPEATS = 1000000 };

bool test_read_repeats(struct invocation *invocation, struct run_options *run_options,
                       struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    if (options->keep_going && (!options->repeat || options->fail_fast))
        return error_set(error, STATUS_USAGE,
                         "--keep-going goes with --repeat N, and not with --fail-fast");
    return field_count(arena, value_string(arena, options->repeat), "--repeat", 1, MOST_REPEATS,
                       &run_options->repeat, error) &&
           field_count(arena, value_string(arena, options->seed), "--seed", 1, LARGEST_SEED,
                       &run_options->seed, error);
}

/* Whether a dispatch has chosen other options than its branch's, or another commit. */
static bool is_one_off(const struct options *options, const struct project *project)
{
    const struct value *github = project ? value_get(project->source->contexts, "github") : NULL;
    const struct value *inputs = value_get(value_get(github, "event"), "inputs");
    const char *commit = value_get_text(inputs, "commit", "");
    return options->sent || (*commit && !text_equal(commit, value_get_text(github, "sha", "")));
}

bool run_options_from(struct invocation *invocation, const struct project *project,
                      const struct cell *cell, struct run_options *run_options, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    bool has_command = options->after_dashes.count;
    *run_options = (struct run_options){
        .tests = options->tests,
        .failed = options->failed,
        .failures = failures_find(arena, &invocation->failures, project ? cell->matrix : NULL,
                                  cell_shard_text(arena, cell)),
        .replaces_suites = project && has_command,
        .sequence = options->sequence,
        .timings = options->timings,
        .keep_going = options->keep_going,
        .no_setup = options->no_setup,
        .is_contained = invocation->is_contained,
        .list = options->list,
        .built = options->built,
        .project = project,
        .against_dir = options->against_dir,
        .fail_fast = options->fail_fast,
        .terminal = &invocation->terminal,
        .verbose = options->verbose,
        .keeps_all_logs = options->sent && has_command,
        .is_one_off = is_one_off(options, project),
        .words = command_options_to_record(invocation, project),
        .repeat_before = command_to_repeat(invocation, project, cell),
        .repeat_after = has_command ? arena_format(arena, " -- %s",
                                                   text_shell_join(arena, &options->after_dashes))
                                    : "",
    };
    if (options->sent && has_command) {
        array_push(arena, &run_options->words, "--");
        array_each (word, &options->after_dashes)
            array_push(arena, &run_options->words, *word);
    }
    if (invocation->failures.cells.count && !run_options->failures)
        return command_refuse_unfailed(invocation, error);
    if (run_options->failures && run_options->failures->seed == SEEDS_DIFFER && !options->seed)
        return error_set(error, STATUS_USAGE,
                         "--failed-in: the shards of '%s' had different seeds; name one, as in "
                         "--shard 1/%d, or use gridci run",
                         cell->name, cell->settings.shards);
    return test_read_repeats(invocation, run_options, error);
}

/* A command runs without the project, unless an option speaks of that. */
static bool needs_project(const struct options *options)
{
    return !options->after_dashes.count || options->config || options->cell ||
           options->only.count || options->event || options->ref || options->inputs.count ||
           options->set.count || options->built;
}

static bool apply_shard(struct arena *arena, const char *text, struct cell *cell,
                        struct error *error)
{
    char *slash, *end = NULL;
    long index = strtol(text, &slash, 10);
    long count = *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (!end || *end || index < 1 || index > count || count > settings_table[SETTING_SHARDS].most)
        return error_set(error, STATUS_USAGE,
                         "--shard must be I/N with I from 1 to N, as in 2/4, not '%s'", text);
    if (cell->shard && (cell->shard != index || cell->settings.shards != count))
        return error_set(error, STATUS_USAGE, "--shard is %s, but the cell '%s' is shard %d/%d",
                         text, cell->name, cell->shard, cell->settings.shards);
    if (cell->shard)
        return true;
    struct cell *whole = arena_new(arena, struct cell);
    *whole = *cell;
    *cell = cell_shard(arena, whole, (int)index, (int)count);
    return true;
}

static void rename_cell(struct arena *arena, struct cell *cell, const char *name)
{
    struct cell *whole = arena_new(arena, struct cell);
    *whole = cell->whole ? *cell->whole : *cell;
    whole->name = name;
    *cell = cell->shard ? cell_shard(arena, whole, cell->shard, cell->settings.shards) : *whole;
}

/* So the job leaves a result, as it does when a step of the cell's own fails. */
struct steps test_failing_steps(struct arena *arena, const struct cell *cell, const char *name)
{
    struct step step = {
        .name = name,
        .script = "echo \"This step's output is in the job's log.\" && false",
        .folder = cell->folder,
        .timeout = cell->settings.timeout,
        .blame = BLAME_CODE,
    };
    struct steps steps = {0};
    array_push(arena, &steps, step);
    return steps;
}

static bool plan_run(struct invocation *invocation, struct cell *cell,
                     struct run_options *run_options, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct project *project = needs_project(options) ? arena_new(arena, struct project) : NULL;
    if (options->as && !options->after_dashes.count)
        return error_set(error, STATUS_USAGE, "--as needs a command after --");
    const struct cell *chosen = project ? command_load_cell(invocation, project, error) : NULL;
    if (project && !chosen)
        return false;
    *cell = project ? *chosen : cell_without_project(arena, &options->settings);
    if (options->name)
        rename_cell(arena, cell, options->name);
    if ((options->shard && !apply_shard(arena, options->shard, cell, error)) ||
        (options->after_dashes.count && !typed_suite_put(invocation, cell, error)) ||
        !run_options_from(invocation, project, cell, run_options, error))
        return false;
    run_options->repeat_before = command_to_repeat(invocation, project, chosen);
    /* A dispatch gives its tests to every cell, and its last job sees to it that some ran. */
    run_options->one_of_several =
        project && project->cells.count > 1 && environment_is_github_actions() &&
        text_equal(getenv("GITHUB_EVENT_NAME") ?: "", "workflow_dispatch");
    run_options->one_of_several |= options->of_run;

    if (options->failed_step) {
        cell->setup = test_failing_steps(arena, cell, options->failed_step);
        cell->build = NULL;
        cell->settings.against = NULL;
        cell->settings.regressions = POLICY_ALLOW;
    }
    run_options->out = options->out
                           ? options->out
                           : command_results_folder(invocation, project, cell, NULL, error);
    if (run_options->out && run_options->replaces_suites && !options->out)
        run_options->out = arena_format(arena, "%s+command", run_options->out);
    /* The sequence lies among the results of the run that it repeats, which must be kept. */
    if (run_options->out && options->sequence && !options->out)
        run_options->out = arena_format(arena, "%s+sequence", run_options->out);
    return run_options->out != NULL;
}

void test_warn_of_prepare(struct invocation *invocation, const struct cell *cell)
{
    SCOPED_ARENA(scratch);
    if (environment_is_github_actions())
        return;
    struct strings keys = value_keys(&scratch, prepare_read_values(&scratch, cell));
    if (keys.count)
        terminal_print(&invocation->terminal, STYLE_YELLOW,
                       "The Prepare action runs only on GitHub. This tested what is installed "
                       "here, whatever the matrix says for: %s\n",
                       text_join(&scratch, &keys, ", "));
}

bool test_print_result(struct arena *arena, const char *out, struct error *error)
{
    SCOPED_BUFFER(text);
    return file_read(path_join(arena, out, FOLDER_RESULT), SIZE_MAX, &text, error) &&
           (descriptor_write(STDOUT_FILENO, text.bytes, text.length) ||
            error_system(error, "cannot write to stdout"));
}

static bool print_list(struct invocation *invocation, const struct cell_result *result,
                       struct error *error)
{
    struct arena *arena = invocation->arena;
    struct strings ids = {0};
    array_each (test, &result->tests)
        array_push(arena, &ids, (*test)->id);
    if (invocation->options.json) {
        struct value *document = value_map(arena);
        value_put(arena, document, "tests", value_from_strings(arena, &ids));
        return command_print_json(document, error);
    }
    terminal_close(&invocation->terminal);
    invocation->terminal = terminal_open(STDOUT_FILENO);
    array_each (id, &ids)
        terminal_print(&invocation->terminal, STYLE_PLAIN, "%s\n", *id);
    return true;
}

static bool run_in_container(struct invocation *invocation, struct error *error)
{
    struct project project;
    const struct cell *cell = command_load_cell(invocation, &project, error);
    return cell && container_run(invocation, &project, cell, FOR_TEST, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct cell cell;
    struct run_options run_options = {0};
    struct supervisor supervisor;
    struct cell_result result;
    if (options->container)
        return run_in_container(invocation, error);
    if (options->list)
        invocation->terminal = terminal_open(STDERR_FILENO);
    if (!plan_run(invocation, &cell, &run_options, error))
        return false;
    const char *unused = run_options.project ? NULL : project_find(arena);
    if (unused)
        terminal_print(&invocation->terminal, STYLE_DIM,
                       "%s is not used for a command, unless you add --config or --cell\n", unused);
    if (!guardian_start(arena, &supervisor, error) ||
        !compare_run_cell(arena, &supervisor, &cell, &run_options, &result, error))
        return false;
    invocation->status =
        result.signal ? STATUS_SIGNAL + result.signal : (int)cell_result_status(&result);
    if (options->list)
        return print_list(invocation, &result, error);
    if (run_options.project)
        test_warn_of_prepare(invocation, &cell);
    return !options->json || test_print_result(arena, run_options.out, error);
}

const struct cli_command test_command = {
    .name = "test",
    .bit = FOR_TEST,
    .operands = "[-- COMMAND...]",
    .takes_dashes = true,
    .summary = "Runs one cell here: health, set-up, checks and suites",
    .examples = "test --cell cpu-f32\n"
                "test --cell '{\"device\": \"cuda\", \"dtype\": \"f16\"}' --tests '*softmax*'\n"
                "test --timeout 60s --reruns 2 -- pytest tests/\n"
                "test --shard 2/4 -- ctest --test-dir build\n"
                "test --against main -- gemm_test.c\n"
                "test -- add_test.c",
    .run = run,
};
