#include "orchestrator/dispatch/job.h"

#include <math.h>
#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"
#include "orchestrator/github/contract.h"
#include "orchestrator/github/listing.h"

static const char *const lost_runner_phrases[] = {
    "lost communication with the server",
    "runner has received a shutdown signal",
    "was not acquired by Runner",
    NULL,
};
static const char *const no_runner_phrases[] = {"while awaiting a runner", NULL};
static const char *const timeout_phrases[] = {"exceeded the maximum execution time", NULL};

static const struct machine_step {
    const char *name, *reason;
} machine_steps[] = {
    {CONTRACT_STEP_STARTED_HOOK, "the runner's job-started hook failed"},
    {CONTRACT_STEP_HEALTH, "the machine failed its health check"},
    {CONTRACT_STEP_UPLOAD, "the results could not be uploaded"},
    {CONTRACT_STEP_UPLOAD_OUTPUTS, "the build's outputs could not be uploaded"},
    {CONTRACT_STEP_COMPLETED_HOOK, "the runner's job-completed hook failed"},
};

/* The runner's own, and not always the machine's: an action or an image may be misspelled. */
static const char *const runner_steps[] = {"Set up job", CONTRACT_STEP_CONTAINERS,
                                           "Stop containers", "Complete job", NULL};

static const char *keep(struct arena *arena, const struct value *json, const char *key)
{
    return arena_string(arena, value_get_text(json, key, ""));
}

struct remote_job remote_job_read(struct arena *arena, const struct value *json, int attempt)
{
    struct remote_job job = {
        .id = github_number(json, "id"),
        .check_run = strtoll(path_name(value_get_text(json, "check_run_url", "")), NULL, 10),
        .attempt = github_attempt(json) ?: attempt,
        .name = keep(arena, json, "name"),
        .status = keep(arena, json, "status"),
        .url = keep(arena, json, "html_url"),
        .conclusion = keep(arena, json, "conclusion"),
        .runner = keep(arena, json, "runner_name"),
        .labels = value_get_strings(arena, json, "labels"),
        .created = github_time(json, "created_at"),
        .started = github_time(json, "started_at"),
        .ended = github_time(json, "completed_at"),
    };
    /* GitHub gives a job that still waits a start time all the same. */
    if (!*job.runner && !text_equal(job.status, "in_progress") && job.started <= job.created)
        job.started = 0;
    array_each (step, &(value_get(json, "steps") ?: &value_null)->items) {
        const char *name = value_get_text(*step, "name", "");
        if (text_equal(name, CONTRACT_STEP_HEALTH) || text_equal(name, CONTRACT_STEP_PREPARE_BUILD))
            job.failed_early = job.failed_steps.count;
        if (text_equal(value_get_text(*step, "conclusion", ""), "failure"))
            array_push(arena, &job.failed_steps, keep(arena, *step, "name"));
    }
    return job;
}

bool remote_job_has_ended(const struct remote_job *job)
{
    return text_equal(job->status, "completed");
}

bool remote_job_is_queued(const struct remote_job *job)
{
    return text_equal(job->status, "queued");
}

bool remote_job_succeeded(const struct remote_job *job)
{
    return outside_job_status(&(struct outside_job){.conclusion = job->conclusion}) ==
           STATUS_PASSED;
}

bool remote_job_is_copy(const struct remote_job *job, const struct remote_job *original)
{
    return job->attempt != original->attempt && remote_job_has_ended(job) &&
           job->ended == original->ended && text_equal(job->name, original->name) &&

           text_equal(job->conclusion, original->conclusion);
}

struct job_facts remote_job_facts(const struct remote_job *job, double now)
{
    double end = remote_job_has_ended(job) ? job->ended : now;
    return (struct job_facts){
        .runner = *job->runner ? job->runner : NULL,
        .url = *job->url ? job->url : NULL,
        .queue_seconds = job->created ? fmax((job->started ?: end) - job->created, 0) : 0,
        .seconds = job->started ? fmax(end - job->started, 0) : 0,
    };
}

static bool result_decides(const struct cell_result *result)
{
    return result && (result->state == CELL_FAILED || result->state == CELL_MACHINE);
}

bool remote_job_needs_annotations(const struct remote_job *job, const struct evidence *evidence)
{
    return job->check_run && !remote_job_succeeded(job) && !result_decides(evidence->result);
}

static bool mentions(const struct strings *annotations, const char *const *phrases)
{
    for (; *phrases; phrases++)
        array_each (annotation, annotations)
            if (strcasestr(*annotation, *phrases))
                return true;
    return false;
}

/* Such as "setup 'install'", if a step is what ended the cell as the machine's fault. */
static const char *setup_step_of(struct arena *arena, const struct cell_result *result)
{
    array_each (step, &result->steps) {
        const struct attempts *attempts = &step->attempts;
        if (result->state == CELL_MACHINE && attempts->count &&
            !outcome_is_clean(attempts->items[attempts->count - 1].outcome))
            return arena_format(arena, "%s '%s'", step->phase, step->name);
    }
    return NULL;
}

static struct judgement judge_steps(struct arena *arena, const struct remote_job *job)
{
    const char *first = job->failed_steps.items[0];
    for (size_t i = 0; i < COUNT_OF(machine_steps); i++)
        if (text_equal(first, machine_steps[i].name))
            return (struct judgement){CELL_MACHINE, machine_steps[i].reason};
    if (text_index(CONTRACT_STEP_FAULT, job->failed_steps.items) >= 0)
        return (struct judgement){CELL_MACHINE, "gridci exited with 3"};
    const char *step = arena_format(arena, "the step '%s'", first);
    const char *reason = arena_format(arena, "%s failed", step);
    if (job->failed_early || text_index(first, runner_steps) >= 0)
        return (struct judgement){CELL_MACHINE, reason, step};
    return (struct judgement){CELL_FAILED, reason};
}

static struct judgement judge_failure(struct arena *arena, const struct remote_job *job,
                                      const struct strings *annotations)
{
    if (mentions(annotations, no_runner_phrases))
        return (struct judgement){CELL_MISSING, "no runner ever took the job"};
    if (mentions(annotations, timeout_phrases) || text_equal(job->conclusion, "timed_out"))
        return (struct judgement){CELL_FAILED, "the job ran past its timeout-minutes"};
    if (mentions(annotations, lost_runner_phrases))
        return (struct judgement){CELL_MACHINE, "the runner was lost"};
    if (!text_equal(job->conclusion, "failure"))
        return (struct judgement){CELL_INTERRUPTED,
                                  arena_format(arena, "the job ended as '%s'", job->conclusion)};
    if (job->failed_steps.count)
        return judge_steps(arena, job);
    if (!job->check_run)
        return (struct judgement){CELL_FAILED, "the job failed"};
    /* Annotations can come late, and not every token may read them. */
    if (*job->runner)
        return (struct judgement){CELL_MACHINE, "the runner was lost: no step failed"};
    return (struct judgement){CELL_MISSING,
                              annotations->count ? annotations->items[0] : "the job never started"};
}

struct judgement remote_job_judge(struct arena *arena, const struct remote_job *job,
                                  const struct evidence *evidence)
{
    const struct cell_result *result = evidence->result;
    if (result_decides(result))
        return (struct judgement){result->state, result->reason, setup_step_of(arena, result)};
    if (!remote_job_has_ended(job))
        return (struct judgement){CELL_INTERRUPTED, "the run ended without it"};
    if (!remote_job_succeeded(job))
        return judge_failure(arena, job, &evidence->annotations);
    if (evidence->missing)
        return (struct judgement){CELL_MISSING, evidence->missing};
    return result ? (struct judgement){result->state, result->reason}
                  : (struct judgement){CELL_PASSED};
}
