/* gridci plan */
#include "cli/plan/plan.h"

#include "base/data/document.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/unknown.h"

struct value *plan_cell_to_value(struct arena *arena, const char *name, const struct value *matrix,
                                 const struct placement *placement)
{
    struct value *map = value_map(arena);
    value_put_text(arena, map, "name", name);
    value_put(arena, map, "matrix", matrix);
    value_put(arena, map, "runs-on", value_from_strings(arena, &placement->labels));
    value_put_text(arena, map, "runner-group", placement->group);
    value_put(arena, map, "container", placement->container ? placement->container : &value_null);
    return map;
}

void plan_add_dropped(struct arena *arena, struct value *list, const char *name, const char *reason)
{
    struct value *map = value_map(arena);
    value_put_text(arena, map, "name", name);
    value_put_text(arena, map, "reason", reason);
    value_append(arena, list, map);
}

bool plan_print_json(struct arena *arena, const struct value *jobs, const struct warnings *warnings,
                     struct error *error)
{
    struct value *plan = value_map(arena);
    value_put(arena, plan, "jobs", jobs);
    value_put(arena, plan, "warnings", value_from_strings(arena, &warnings->messages));
    return command_print_json(plan, error);
}

bool plan_print_runners(struct invocation *invocation, const char *file,
                        const struct demands *demands, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct coverage coverage;
    if (!coverage_report(arena, options->repo, options->org, path_folder(arena, file), demands,
                         &invocation->terminal, &coverage, error))
        return false;
    invocation->status = coverage.unserved ? STATUS_MACHINE : STATUS_PASSED;
    return !options->json || command_print_json(coverage.document, error);
}

const char *plan_waits_for(struct arena *arena, const struct value *value)
{
    struct strings awaited = {0};
    unknown_collect(arena, value, &awaited);
    return awaited.count ? arena_format(arena, "waits for %s", text_join(arena, &awaited, ", "))
                         : "cannot be evaluated";
}

/* An option that would have no effect is refused, so that nobody relies on it. */
static bool check_options(const struct options *options, const char *path, bool is_workflow,
                          struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *setting = NULL;
    array_each (given, &options->given)
        if (given->is_setting && !setting)
            setting = arena_format(&scratch, "--%s", given->name);
    const struct {
        const char *name;
        bool given, for_workflows;
    } uses[] = {
        {"--script", options->script, true}, {"--changed", options->changed, false},
        {"--out", options->out, false},      {"--github-output", options->github_output, false},
        {"--options", options->sent, false}, {setting, setting, false},
    };
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (uses[i].given && uses[i].for_workflows != is_workflow)
            return error_set(error, STATUS_USAGE, "%s is for %s, and %s is %s workflow",
                             uses[i].name, is_workflow ? "project files" : "workflows", path,
                             is_workflow ? "a" : "no");
    return !options->script || !(options->json || options->runners) ||
           error_set(error, STATUS_USAGE, "--script does not go with --json or --runners");
}

static bool run(struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    const char *path = options->operands.count ? options->operands.items[0]
                                               : command_project_path(invocation, error);
    const struct value *root = path ? document_load(invocation->arena, path, error) : NULL;
    return root && check_options(options, path, workflow_is(root), error) &&
           (workflow_is(root) ? plan_workflow : plan_project)(invocation, root, error);
}

const struct cli_command plan_command = {
    .name = "plan",
    .bit = FOR_PLAN,
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "Shows the cells of a workflow, a project file or a matrix file",
    .examples = "plan --only 'device=cuda' --changed origin/main\n"
                "plan .github/matrix.json --json\n"
                "plan .github/workflows/test.yml --event push --set vars.GPU=h100\n"
                "plan .github/workflows/test.yml --cell 'test (h100)' --script",
    .run = run,
};
