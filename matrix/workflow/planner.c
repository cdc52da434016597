#include "matrix/workflow/planner.h"

#include "matrix/expr/coerce.h"
#include "matrix/expr/template.h"
#include "matrix/expr/unknown.h"

/* Calls under matrices multiply; this is far beyond any run that GitHub would finish. */
enum { WORK_LIMIT = 200000 };

void planner_fail(struct planner *planner, const struct error *error)
{
    if (!planner->failed)
        *planner->error = *error;
    planner->failed = true;
}

bool planner_add_work(struct planner *planner, size_t work, struct position at)
{
    if ((planner->work += work) > WORK_LIMIT) {
        struct error error;
        error_at(&error, at, "the plan grows past the limit of %d cells and steps", WORK_LIMIT);
        planner_fail(planner, &error);
    }
    return !planner->failed;
}

struct site site_within(const struct site *outer)
{
    struct site site = *outer;
    site.contexts = value_copy(outer->planner->arena, outer->contexts);
    return site;
}

struct value *site_fail(const struct site *site, const struct error *error)
{
    if (site->reachability == REACHABLE)
        planner_fail(site->planner, error);
    else if (site->reachability == MAYBE_REACHABLE)
        warn_at(site->planner->warnings, (struct position){0}, "%s", error->message);
    return unknown_from(site->planner->arena, &(struct strings){0});
}

/* What each place may use was checked when the workflow was read. */
static struct scope scope_of(const struct site *site)
{
    return (struct scope){.contexts = site->contexts,
                          .in_job_condition = true,
                          .success = site->success,
                          .failure = site->failure};
}

static const struct value *fail_at(const struct site *site, const struct value *written,
                                   const struct error *error)
{
    struct value *unknown = site_fail(site, error);
    unknown->text = written->text;
    unknown->at = written->at;
    return unknown;
}

const struct value *site_evaluate(const struct site *site, const struct value *written)
{
    if (!written)
        return NULL;
    struct scope scope = scope_of(site);
    struct error error;
    const struct value *value = template_evaluate(site->planner->arena, written, &scope, &error);
    return value ? value : fail_at(site, written, &error);
}

const struct value *site_variables(const struct site *site, const struct value *written)
{
    struct arena *arena = site->planner->arena;
    const struct value *map = written ? site_evaluate(site, written) : &value_null;
    if (map->type == VALUE_UNKNOWN)
        return map;
    struct value *variables = value_map(arena);
    array_each (member, &map->members) {
        struct value *text = value_string(arena, coerce_text(arena, member->value));
        text->at = member->value->at;
        value_put(arena, variables, member->key,
                  member->value->type == VALUE_UNKNOWN ? member->value : text);
    }
    return variables;
}

/* An `if`, parsed once for all the cells. */
struct condition {
    const struct value *written;
    const struct value *as_template;
    const struct parsed_string *parsed; /* NULL if it is blank, or does not parse here */
    bool asks_status;
};

static const struct condition *find_condition(const struct site *site, const struct value *written)
{
    struct planner *planner = site->planner;
    struct arena *arena = planner->arena;
    /* The current job's conditions are the last. */
    for (size_t i = planner->conditions.count; i--;)
        if (planner->conditions.items[i]->written == written)
            return planner->conditions.items[i];

    struct error ignored;
    struct usage usage = {.arena = arena};
    struct scope scope = scope_of(site);
    scope.usage = &usage;
    struct condition *condition = arena_new(arena, struct condition);
    condition->written = written;
    condition->as_template = template_from_condition(arena, written, &ignored);
    if (template_has_expressions(condition->as_template))
        condition->parsed = template_parse(arena, condition->as_template, &scope, &ignored);
    condition->asks_status = usage.status;
    array_push(arena, &planner->conditions, condition);
    return condition;
}

static const struct value *evaluate_condition(struct arena *arena, const struct site *site,
                                              const struct condition *condition)
{
    if (!condition->parsed)
        return site_evaluate(site, condition->as_template);
    struct scope scope = scope_of(site);
    struct error error;
    const struct value *value = template_fill(arena, condition->parsed, &scope, &error);
    return value ? value : fail_at(site, condition->as_template, &error);
}

/* A plan has many conditions, and keeps only the truth of each and what that waits for. */
const struct value *site_condition(const struct site *site, const struct value *written)
{
    if (!written)
        return site->success;
    SCOPED_ARENA(scratch);
    const struct condition *condition = find_condition(site, written);
    /* With no status function in it, a condition is not evaluated unless success() holds. */
    struct site guarded = *site;
    if (unknown_truth(site->success) != TRUTH_YES && site->reachability == REACHABLE)
        guarded.reachability = MAYBE_REACHABLE;
    const struct value *holds = evaluate_condition(&scratch, &guarded, condition);
    const struct value *runs =
        condition->asks_status ? holds : unknown_and(&scratch, site->success, holds);
    if (unknown_truth(runs) != TRUTH_MAYBE)
        return value_boolean(unknown_truth(runs) == TRUTH_YES);

    struct arena *arena = site->planner->arena;
    struct strings awaited = {0};
    array_each (path, &runs->unknown->awaited)
        array_push(arena, &awaited, arena_string(arena, *path));
    return unknown_from(arena, &awaited);
}
