/* From a job's strategy to its cells, each with its name and its place to run. */
#include "matrix/expr/coerce.h"
#include "matrix/expr/field.h"
#include "matrix/expr/supplied.h"
#include "matrix/expr/template.h"
#include "matrix/expr/unknown.h"
#include "matrix/workflow/planner.h"

/* The tree with each scalar as GitHub's text for it, where field.h would keep its spelling. */
static const struct value *as_text(struct arena *arena, const struct value *value)
{
    if (!value)
        return NULL;
    struct value *copy = value_is_scalar(value) ? value_string(arena, coerce_text(arena, value))
                                                : value_copy(arena, value);
    copy->at = value->at;
    array_each (item, &copy->items)
        *item = as_text(arena, *item);
    array_each (member, &copy->members)
        member->value = as_text(arena, member->value);
    return copy;
}

static const char *name_cell(const struct site *site, const struct workflow_job *job,
                             const struct combination *combination, struct strings *awaited)
{
    struct arena *arena = site->planner->arena;
    const struct value *written = value_get(job->written, "name");
    const struct value *name = written ? site_evaluate(site, written) : &value_null;
    const char *text = coerce_text(arena, name);
    unknown_collect(arena, name, awaited);
    if (!*text || !template_is_computed(written))
        text = expand_name(arena, *text ? text : job->id, combination);
    return arena_format(arena, "%s%s", site->frame->prefix, text);
}

/* A container's `env` and `credentials` may use what only the runner knows. */
static const struct value *evaluate_container(const struct site *site, const struct value *written)
{
    static const char *const of_runner[] = {"env", "job", "runner", "steps"};
    struct arena *arena = site->planner->arena;
    if (!written)
        return NULL;
    struct site inner = site_within(site);
    for (size_t i = 0; i < COUNT_OF(of_runner); i++)
        value_put(arena, inner.contexts, of_runner[i],
                  supplied_context(arena, site->planner->supplied, of_runner[i]));
    return site_evaluate(&inner, written);
}

static void place_cell(const struct site *site, const struct workflow_job *job,
                       struct planned_cell *cell)
{
    struct arena *arena = site->planner->arena;
    const struct value *runs_on = value_get(job->written, "runs-on");
    cell->runs_on = site_evaluate(site, runs_on);
    cell->container = evaluate_container(site, value_get(job->written, "container"));
    unknown_collect(arena, cell->runs_on, &cell->awaited);
    if (cell->container)
        unknown_collect(arena, cell->container, &cell->awaited);

    struct error error;
    if (!placement_read(arena, as_text(arena, cell->runs_on), as_text(arena, cell->container),
                        &cell->placement, &error))
        site_fail(site, &error);
    else if (!cell->placement.labels.count && !cell->placement.group &&
             site->reachability != UNREACHABLE)
        warn_at(site->planner->warnings, runs_on->at,
                "runs-on is empty in '%s', which GitHub refuses", cell->name);
}

static const struct value *strategy_context(struct arena *arena, const struct value *strategy,
                                            size_t index, size_t total)
{
    const struct value *fail_fast = value_get(strategy, "fail-fast");
    const struct value *most = value_get(strategy, "max-parallel");
    struct value *context = value_map(arena);
    value_put(arena, context, "fail-fast", fail_fast ? fail_fast : value_boolean(true));
    value_put_number(arena, context, "job-index", (double)index);
    value_put_number(arena, context, "job-total", (double)total);
    value_put(arena, context, "max-parallel", most ? most : value_number(arena, (double)total));
    return context;
}

/* False if the matrix is not known. */
static bool list_combinations(const struct site *site, const struct value *strategy,
                              struct planned_job *planned, struct combinations *combinations)
{
    static const char *const keys[] = {"matrix", "fail-fast", "max-parallel", NULL};
    struct planner *planner = site->planner;
    const struct value *whole = value_get(planned->job->written, "strategy");
    const struct value *written = value_get(whole, "matrix");
    const struct value *matrix =
        strategy->type == VALUE_UNKNOWN ? strategy : value_get(strategy, "matrix");
    if (written)
        warn_about_numbers(planner->warnings, written);
    if (matrix && unknown_collect(planner->arena, matrix, &planned->awaited))
        return false;

    /* An expression in `exclude` is the usual way to exclude something only now and then. */
    bool computed = whole && template_has_expressions(written ? written : whole);
    struct warnings *warnings =
        computed && written && written->members.count ? NULL : planner->warnings;
    struct error error;
    if ((strategy->type != VALUE_NULL &&
         !field_check_keys(planner->arena, strategy, "strategy", keys, &error)) ||
        (matrix && !expand_matrix(planner->arena, matrix, combinations, warnings, &error))) {
        if (computed)
            site_fail(site, &error);
        else
            planner_fail(planner, &error);
        return false;
    }
    if (matrix && !combinations->count && site->reachability != UNREACHABLE)
        warn_at(planner->warnings, matrix->at,
                "every cell is excluded, which leaves one job with no matrix values");
    if (!combinations->count)
        array_push(planner->arena, combinations, {&value_null, &value_null});
    return true;
}

void plan_cells(const struct site *site, struct planned_job *planned)
{
    struct planner *planner = site->planner;
    struct arena *arena = planner->arena;
    const struct workflow_job *job = planned->job;
    const struct value *written = value_get(job->written, "strategy");
    const struct value *strategy = written ? site_evaluate(site, written) : &value_null;
    struct combinations combinations = {0};
    if (!planner_add_work(planner, 1, job->at) ||
        !list_combinations(site, strategy, planned, &combinations) ||
        !planner_add_work(planner, combinations.count * (1 + job->steps.count), job->at))
        return;
    warn_about_missing_keys(planner->warnings, &job->matrix_keys, &combinations);

    /* Jobs under opposite conditions often share a name on purpose. */
    struct value *names =
        unknown_truth(planned->runs) == TRUTH_YES ? planner->names : value_map(arena);
    array_each (combination, &combinations) {
        struct site inner = site_within(site);
        value_put(arena, inner.contexts, "matrix", combination->values);
        value_put(arena, inner.contexts, "strategy",
                  strategy_context(arena, strategy, planned->cells.count, combinations.count));
        struct planned_cell cell = {.matrix = combination->values, .contexts = inner.contexts};
        cell.name = name_cell(&inner, job, combination, &cell.awaited);
        if (value_get(job->written, "uses")) {
            plan_call(&inner, planned, &cell);
        } else {
            if (!strstr(cell.name, "${{"))
                warn_about_same_name(planner->warnings, names, cell.name, job->at);
            place_cell(&inner, job, &cell);
            plan_steps(&inner, job, &cell);
        }
        array_push(arena, &planned->cells, cell);
    }
}
