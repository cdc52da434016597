#include "orchestrator/dispatch/collect.h"

#include "base/text.h"
#include "matrix/project/settings.h"
#include "orchestrator/dispatch/judge.h"
#include "orchestrator/dispatch/poll.h"

/*
 * Two jobs are never tries at one cell. If a cell among the first `others` results has the same
 * name and values, this one gets a number.
 */
static void number_if_duplicate(const struct matrix_run *run, size_t others,
                                struct cell_result *cell)
{
    const char *name = cell->name;
    int number = 1;
    for (size_t i = 0; i < others; i++) {
        const struct cell_result *other = run->results.items[i];
        if (text_equal(other->name, cell->name) && cell_results_are_of_one_cell(other, cell) &&
            text_equal(other->shard ?: "", cell->shard ?: ""))
            cell->name = arena_format(run->arena, "%s #%d", name, ++number);
    }
}

/* A job can fail after its tests have passed, and a lost runner leaves a result cut short. */
static void overrule(const struct job_try *job_try)
{
    bool overruled = job_try->judgement.state != CELL_PASSED;
    array_each (result, &job_try->results)
        overruled &= (*result)->state != job_try->judgement.state;
    array_each (result, &job_try->results) {
        if (overruled) {
            (*result)->state = job_try->judgement.state;
            (*result)->reason = job_try->judgement.reason;
        }
    }
}

/* Without a plan, a job is a cell if any of its tries left a result. NULL for any other job. */
static const struct cell_result *any_result(const struct entry *entry)
{
    array_each (job_try, &entry->tries)
        if ((*job_try)->results.count)
            return (*job_try)->results.items[0];
    return NULL;
}

/* A build that does not pass leaves a result for each of its cells, if it can. */
static void add_unbuilt(struct matrix_run *run, const struct job_try *build,
                        const struct cell_result *cell)
{
    struct job_facts facts = remote_job_facts(&build->job, build->job.ended);
    facts.attempt = 1;
    array_each (each, &build->results) {
        struct cell_result *result = *each;
        if (cell_results_are_of_one_cell(result, cell) &&
            text_equal(result->shard ?: "", cell->shard ?: "")) {
            matrix_run_add(run, result, &facts);
            return;
        }
    }
    matrix_run_add_loss(
        run, cell->name, cell->shard, cell->matrix, build->judgement.state,
        arena_format(run->arena, "%s: %s", build->job.name, build->judgement.reason ?: "it failed"),
        &facts);
}

/* `cell` has the name, the shard and the matrix. */
static void add_cell(const struct run_state *state, struct matrix_run *run,
                     const struct entry *entry, struct cell_result cell)
{
    size_t others = run->results.count;
    number_if_duplicate(run, others, &cell);
    if (entry_failed_build(state, entry))
        add_unbuilt(run, entry_failed_build(state, entry), &cell);
    else if (entry->cell_id && !entry->tries.count)
        matrix_run_add_loss(run, cell.name, cell.shard, cell.matrix, CELL_MISSING,
                            "the run has no job for it", NULL);
    for (size_t i = 0; i < entry->tries.count; i++) {
        const struct job_try *job_try = entry->tries.items[i];
        struct job_facts facts = remote_job_facts(&job_try->job, job_try->job.ended);
        facts.attempt = (int)i + 1;
        enum cell_state judged = job_try->judgement.state;
        if (!job_try->results.count)
            matrix_run_add_loss(run, cell.name, cell.shard, cell.matrix,
                                judged == CELL_PASSED ? CELL_MISSING : judged,
                                job_try->judgement.reason, &facts);
        overrule(job_try);
        array_each (each, &job_try->results) {
            struct cell_result *result = *each;
            if (entry->cell_id && job_try->results.count == 1) {
                result->name = cell.name;
                result->shard = cell.shard;
                result->matrix = cell.matrix ?: result->matrix;
            } else {
                number_if_duplicate(run, others, result);
            }
            matrix_run_add(run, result, &facts);
        }
    }
    for (size_t i = others; i < run->results.count; i++)
        run->results.items[i]->optional |= entry->optional;
}

static const char *conclusion_of(const struct job_try *job_try)
{
    enum cell_state state = job_try->judgement.state;
    /* continue-on-error lets a job fail without its run. */
    if (state != CELL_PASSED && state != CELL_MISSING &&
        text_equal(job_try->run->conclusion, "success"))
        return "neutral";
    switch (state) {
    case CELL_PASSED:
        return job_try->job.conclusion;
    case CELL_FAILED:
        return "failure";
    case CELL_MACHINE:
        return "machine";
    default:
        return text_equal(job_try->job.conclusion, "cancelled") ? "cancelled" : "unfinished";
    }
}

/* Jobs may share a name, and one must not hide another. */
static const char *distinct_name(const struct matrix_run *run, const struct job_try *job_try)
{
    array_each (job, &run->jobs)
        if (text_equal(job->name, job_try->job.name))
            return arena_format(run->arena, "%s (job %" PRId64 ")", job->name, job_try->job.id);
    return job_try->job.name;
}

static bool stops_a_cell(const struct run_state *state, const struct job_try *build)
{
    array_each (entry, &state->entries)
        if (entry_failed_build(state, *entry) == build)
            return true;
    return false;
}

static void add_entry(const struct run_state *state, struct matrix_run *run,
                      const struct entry *entry)
{
    const struct cell_result *result = any_result(entry);
    const struct job_try *last = entry_last_try(entry);
    bool is_covered = entry->is_build
                          ? last->judgement.state == CELL_PASSED || stops_a_cell(state, last)
                          : last && try_only_echoes(state, last);
    if (entry->cell_id && !entry->is_build)
        add_cell(state, run, entry, (struct cell_result){entry->name, entry->shard, entry->matrix});
    else if (result && !entry->is_build)
        add_cell(state, run, entry,
                 (struct cell_result){result->name, result->shard, result->matrix});
    else if (last && !is_covered)
        matrix_run_add_job(run, distinct_name(run, last), conclusion_of(last), last->job.url);
}

static bool ran_in_first_run(const struct run_state *state, const char *job_name)
{
    array_each (entry, &state->entries) {
        const struct job_try *job_try = entry_try_in(*entry, run_state_first_run(state));
        if (text_equal((*entry)->job_name, job_name) &&
            !(job_try && text_equal(job_try->job.conclusion, "skipped")))
            return true;
    }
    return false;
}

/* A job that a broken cell made the first run skip has its verdict in the runs that followed. */
static void add_postponed_jobs(const struct run_state *state, struct matrix_run *run)
{
    array_each (later, &state->runs) {
        array_each (job, &(*later)->other_jobs) {
            if (!(*later)->planned || remote_job_succeeded(job) ||
                ran_in_first_run(state, job->name))
                continue;
            struct job_try job_try = {*later, *job};
            job_try.judgement = remote_job_judge(run->arena, job, &(struct evidence){0});
            matrix_run_add_job(run, distinct_name(run, &job_try), conclusion_of(&job_try),
                               job->url);
        }
    }
}

/* Results that no job could be matched with, such as a job's second upload, count all the same. */
static void add_unmatched_results(struct matrix_run *run, const struct remote_run *source)
{
    array_each (each, &source->uploads) {
        const struct result_artifact *upload = *each;
        struct job_facts facts = {.attempt = upload->attempt};
        if (upload->claimed)
            continue;
        if (upload->problem)
            matrix_run_add_loss(run, upload->cell_id, NULL, NULL, CELL_MISSING, upload->problem,
                                &facts);
        array_each (result, &upload->results)
            matrix_run_add(run, *result, &facts);
    }
}

/* A run can fail with no job to show for it, as when its file is refused. */
static void add_unexplained_end(const struct run_state *state, struct matrix_run *run)
{
    const struct remote_run *first = run_state_first_run(state);
    array_each (entry, &state->entries) {
        const struct job_try *job_try = entry_try_in(*entry, first);
        if (job_try && job_try->judgement.state != CELL_PASSED && !(*entry)->optional)
            return;
    }
    bool approval = text_equal(first->conclusion, "action_required");
    if (!text_equal(first->conclusion, "success"))
        matrix_run_add_job(run, approval ? "the workflow, which awaits approval" : "the workflow",
                           approval ? "unfinished" : first->conclusion, first->url);
}

/* A fork's main is not ours. */
static const char *branch_of(struct arena *arena, const struct remote_run *run)
{
    if (run->fork)
        return arena_format(arena, "%s:%s", run->fork, run->branch);
    return *run->branch ? run->branch : NULL;
}

static bool is_one_off(const struct remote_run *first, const struct matrix_run *run,
                       const char *own_branch)
{
    array_each (result, &run->results)
        if (text_equal((*result)->origin.branch ?: "", own_branch))
            return true;
    return text_equal(first->event, "workflow_dispatch") &&
           (text_starts_with(first->branch, TEMPORARY_BRANCH) ||
            !text_equal(first->commit, first->head));
}

static bool lacks_artifacts(const struct run_state *state)
{
    array_each (run, &state->runs)
        array_each (upload, &(*run)->uploads)
            if ((*upload)->problem)
                return true;
    array_each (entry, &state->entries)
        array_each (job_try, &(*entry)->tries)
            if ((*job_try)->judgement.state == CELL_MISSING &&
                remote_job_succeeded(&(*job_try)->job))
                return true;
    return false;
}

void collect_run(const struct run_state *state, struct matrix_run *run)
{
    const struct remote_run *first = run_state_first_run(state);
    run->origin = (struct run_origin){
        .key = arena_format(run->arena, "%" PRId64, first->id),
        .branch = branch_of(run->arena, first),
        .commit = *first->commit ? first->commit : NULL,
        .url = first->url,
    };
    run->started = first->created;
    run->from_github = true;
    run->lacks_artifacts = lacks_artifacts(state);
    run->planned |= first->planned;
    run->empty_on_purpose = first->plan_is_empty;
    array_each (entry, &state->entries)
        add_entry(state, run, *entry);
    add_postponed_jobs(state, run);
    if (!first->planned)
        add_unmatched_results(run, first);
    add_unexplained_end(state, run);
    const char *own_branch = arena_format(run->arena, ONE_OFF_BRANCH "%s", run->origin.key);
    if (is_one_off(first, run, own_branch))
        run->origin.branch = own_branch;
}

bool collect_finished_run(struct github *github, const struct value *run_json, const char *folder,
                          struct matrix_run *run, struct error *error)
{
    struct run_state state = {run->arena, github, &settings_defaults, &(struct settings){0},
                              folder};
    struct remote_run *source = run_state_add_run(&state, github_number(run_json, "id"));
    if (!poll_run(&state, source, run_json, error))
        return false;
    source->ended = true;
    if (!judge_tries(&state, true, error))
        return false;
    collect_run(&state, run);
    return true;
}
