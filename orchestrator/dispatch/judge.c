#include "orchestrator/dispatch/judge.h"

#include "base/text.h"
#include "orchestrator/dispatch/artifacts.h"
#include "orchestrator/github/contract.h"

static bool read_annotations(struct run_state *state, const struct remote_job *job,
                             struct strings *messages, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *path =
        github_path(state->github, &scratch, "/check-runs/%" PRId64 "/annotations?per_page=100",
                    job->check_run);
    const struct value *list = github_get(state->github, &scratch, path, error);
    if (!list)
        return error->cause == 403 || error->cause == 404;
    array_each (annotation, &list->items)
        if (text_equal(value_get_text(*annotation, "annotation_level", ""), "failure"))
            array_push(state->arena, messages,
                       arena_string(state->arena, value_get_text(*annotation, "message", "")));
    return true;
}

static const struct cell_result *worst_of(const struct cell_results *results)
{
    const struct cell_result *worst = NULL;
    array_each (result, results)
        if (!worst || worst->state == CELL_PASSED || (*result)->state == CELL_FAILED)
            worst = *result;
    return worst;
}

/* A run with the contract's plan job and its required check is expected to have a plan. */
static const char *what_is_expected(const struct run_state *state, const struct entry *entry)
{
    if (entry->cell_id && !entry->is_build)
        return "the job left no result";
    if (entry_is(state, entry, CONTRACT_JOB_PLAN))
        array_each (other, &state->entries)
            if (entry_is(state, *other, CONTRACT_JOB_VERDICT))
                return run_state_first_run(state)->plan_problem;
    return NULL;
}

static bool judge(struct run_state *state, const struct ended_job *subject, struct error *error)
{
    struct job_try *job_try = subject->job_try;
    const struct result_artifact *upload = job_try->upload;
    struct evidence evidence = {.missing = what_is_expected(state, subject->entry)};
    if (upload) {
        job_try->results = upload->results;
        evidence = (struct evidence){worst_of(&job_try->results),
                                     subject->entry->is_build ? NULL : upload->problem};
    }
    /* Cancelling a run may end hundreds of queued jobs, each of which would cost a request. */
    bool cancelled = job_try->run->cancel_sent ||
                     (text_equal(job_try->run->conclusion, "cancelled") && !*job_try->job.runner);
    if (!cancelled && remote_job_needs_annotations(&job_try->job, &evidence) &&
        !read_annotations(state, &job_try->job, &evidence.annotations, error))
        return false;
    job_try->judgement = remote_job_judge(state->arena, &job_try->job, &evidence);
    job_try->judged = true;
    return true;
}

static bool is_due(const struct job_try *job_try, bool passes)
{
    if (job_try->judged)
        return false;
    if (remote_job_succeeded(&job_try->job))
        return passes && job_try->run->ended;
    return remote_job_has_ended(&job_try->job) || job_try->run->ended;
}

static bool judge_run(struct run_state *state, struct remote_run *run, bool passes,
                      struct error *error)
{
    SCOPED_ARENA(scratch);
    struct ended_jobs jobs = {0};
    array_each (entry, &state->entries)
        array_each (job_try, &(*entry)->tries)
            if ((*job_try)->run == run && is_due(*job_try, passes))
                array_push(&scratch, &jobs, {*entry, *job_try});
    if (jobs.count && !artifacts_assign(state, run, &jobs, error))
        return false;
    array_each (subject, &jobs)
        if (!judge(state, subject, error))
            return false;
    return true;
}

bool judge_tries(struct run_state *state, bool passes, struct error *error)
{
    array_each (run, &state->runs)
        if (!judge_run(state, *run, passes, error))
            return false;
    return true;
}
