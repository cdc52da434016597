#include "results/run.h"

#include "base/text.h"

bool matrix_values_equal(const struct value *a, const struct value *b)
{
    if (!b || a->type != b->type || a->items.count != b->items.count ||
        a->members.count != b->members.count)
        return false;
    for (size_t i = 0; i < a->items.count; i++)
        if (!matrix_values_equal(a->items.items[i], b->items.items[i]))
            return false;
    array_each (member, &a->members)
        if (!matrix_values_equal(member->value, value_get(b, member->key)))
            return false;
    return a->type == VALUE_STRING ? text_equal(a->text, b->text)
                                   : a->number == b->number && a->boolean == b->boolean;
}

static bool has_values(const struct cell_result *result)
{
    return result->matrix && result->matrix->members.count;
}

static bool is_only_planned(const struct cell_result *result)
{
    return result->state == CELL_MISSING && !result->job.attempt && !result->reason;
}

bool cell_results_are_of_one_cell(const struct cell_result *a, const struct cell_result *b)
{
    if (!has_values(a) || !has_values(b))
        return text_equal(a->name, b->name);
    return (text_equal(a->name, b->name) || is_only_planned(a) || is_only_planned(b)) &&
           matrix_values_equal(a->matrix, b->matrix);
}

bool cell_results_are_of_one_part(const struct cell_result *a, const struct cell_result *b)
{
    return cell_results_are_of_one_cell(a, b) && text_equal(a->shard ?: "", b->shard ?: "");
}

static bool supersedes(const struct cell_result *a, const struct cell_result *b)
{
    if (a->job.attempt != b->job.attempt)
        return a->job.attempt > b->job.attempt;
    if (!a->digest != !b->digest)
        return a->digest != NULL;
    if (!a->digest)
        return a->state != CELL_MISSING || a->reason;
    /* Two jobs of one attempt that share a name are not tries at one cell: the worse stands. */
    if (a->job.attempt && cell_state_severity(a->state) != cell_state_severity(b->state))
        return cell_state_severity(a->state) > cell_state_severity(b->state);
    return a->started >= b->started;
}

static void merge_facts(struct job_facts *facts, const struct job_facts *job)
{
    facts->attempt = job->attempt ?: facts->attempt;
    facts->runner = job->runner && *job->runner ? job->runner : facts->runner;
    facts->url = job->url ?: facts->url;
    facts->queue_seconds = job->queue_seconds > 0 ? job->queue_seconds : facts->queue_seconds;
    if (facts->seconds > 0 && job->seconds > facts->seconds)
        facts->setup_seconds += job->seconds - facts->seconds;
    facts->seconds = job->seconds > 0 ? job->seconds : facts->seconds;
}

static void merge_origin(struct matrix_run *run, const struct cell_result *result)
{
    struct run_origin *origin = &run->origin;
    origin->key = origin->key ?: result->origin.key;
    origin->branch = origin->branch ?: result->origin.branch;
    origin->commit = origin->commit ?: result->origin.commit;
    origin->url = origin->url ?: result->origin.url;
    if (result->started && (!run->started || result->started < run->started))
        run->started = result->started;
}

void matrix_run_add(struct matrix_run *run, struct cell_result *result, const struct job_facts *job)
{
    if (job)
        merge_facts(&result->job, job);
    merge_origin(run, result);
    array_each (entry, &run->results) {
        struct cell_result *other = *entry;
        if (other->superseded || !cell_results_are_of_one_part(result, other))
            continue;
        result->matrix = result->matrix ?: other->matrix;
        other->matrix = other->matrix ?: result->matrix;
        result->optional = other->optional = result->optional || other->optional;
        (supersedes(result, other) ? other : result)->superseded = true;
    }
    array_push(run->arena, &run->results, result);
}

static void add_without_result(struct matrix_run *run, struct cell_result description,
                               const struct job_facts *job)
{
    struct cell_result *result = arena_new(run->arena, struct cell_result);
    *result = description;
    result->partial = true;
    matrix_run_add(run, result, job);
}

void matrix_run_expect(struct matrix_run *run, const char *name, const char *shard,
                       const struct value *matrix, bool optional)
{
    run->planned = true;
    add_without_result(
        run, (struct cell_result){name, shard, matrix, CELL_MISSING, .optional = optional}, NULL);
}

void matrix_run_leave_out(struct matrix_run *run, const char *name, const struct value *matrix,
                          const char *reason)
{
    add_without_result(run, (struct cell_result){name, NULL, matrix, CELL_NOT_RUN, reason}, NULL);
}

void matrix_run_add_loss(struct matrix_run *run, const char *name, const char *shard,
                         const struct value *matrix, enum cell_state state, const char *reason,
                         const struct job_facts *job)
{
    add_without_result(run, (struct cell_result){name, shard, matrix, state, reason}, job);
}

void matrix_run_add_job(struct matrix_run *run, const char *name, const char *conclusion,
                        const char *url)
{
    struct outside_job job = {name, conclusion ?: "unfinished", url};
    array_each (earlier, &run->jobs) {
        if (text_equal(earlier->name, name)) {
            *earlier = job;
            return;
        }
    }
    array_push(run->arena, &run->jobs, job);
}
