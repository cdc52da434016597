#include "orchestrator/dispatch/run_state.h"

#include <limits.h>
#include <math.h>

#include "base/text.h"
#include "orchestrator/github/contract.h"

struct remote_run *run_state_add_run(struct run_state *state, int64_t id)
{
    array_each (run, &state->runs)
        if ((*run)->id == id)
            return *run;
    struct remote_run *run = arena_new(state->arena, struct remote_run);
    *run = (struct remote_run){id, "", "", "", "", "", "", "", .lag = NEW_RUN_TIMEOUT};
    array_push(state->arena, &state->runs, run);
    return run;
}

bool run_state_has_ended(const struct run_state *state)
{
    array_each (run, &state->runs)
        if (!(*run)->ended)
            return false;
    return true;
}

struct job_try *entry_last_try(const struct entry *entry)
{
    return entry->tries.count ? entry->tries.items[entry->tries.count - 1] : NULL;
}

static struct job_try *try_as_of(const struct entry *entry, const struct remote_run *run,
                                 int attempt)
{
    struct job_try *last = NULL;
    array_each (job_try, &entry->tries)
        if ((*job_try)->run == run && (*job_try)->attempt <= attempt)
            last = *job_try;
    return last;
}

struct job_try *entry_try_in(const struct entry *entry, const struct remote_run *run)
{
    return try_as_of(entry, run, INT_MAX);
}

const struct job_try *entry_failed_build(const struct run_state *state, const struct entry *entry)
{
    if (!entry->build || entry->tries.count)
        return NULL;
    array_each (other, &state->entries) {
        const struct job_try *job_try = entry_last_try(*other);
        if ((*other)->is_build && text_equal((*other)->cell_id, entry->build) &&
            job_try->judgement.state != CELL_PASSED)
            return job_try;
    }
    return NULL;
}

static bool names_contract_job(const struct run_state *state, const char *name,
                               const char *contract_job)
{
    const char *prefix = run_state_first_run(state)->prefix;
    if (!prefix || !text_starts_with(name, prefix))
        return false;
    name += strlen(prefix);
    return text_equal(text_equal(name, CONTRACT_JOB_SUMMARY) ? CONTRACT_JOB_VERDICT : name,
                      contract_job);
}

bool entry_is(const struct run_state *state, const struct entry *entry, const char *contract_job)
{
    return names_contract_job(state, entry->job_name, contract_job);
}

bool try_only_echoes(const struct run_state *state, const struct job_try *job_try)
{
    if (!names_contract_job(state, job_try->job.name, CONTRACT_JOB_VERDICT))
        return false;
    array_each (entry, &state->entries) {
        const struct job_try *other = try_as_of(*entry, job_try->run, job_try->attempt);
        if (other != job_try && !(*entry)->optional &&
            (!other || other->judgement.state != CELL_PASSED))
            return true;
    }
    return false;
}

/* Jobs may share a name, so each takes the first such entry that its listing has not used. */
static struct entry *entry_for(struct run_state *state, const char *job_name)
{
    array_each (entry, &state->entries)
        if ((*entry)->listed_in != state->listings && text_equal((*entry)->job_name, job_name))
            return *entry;
    struct entry *entry = arena_new(state->arena, struct entry);
    *entry = (struct entry){.job_name = job_name,
                            .queue_timeout = state->settings->queue_timeout,
                            .machine_retries = state->settings->machine_retries};
    array_push(state->arena, &state->entries, entry);
    return entry;
}

static void take_cell(struct run_state *state, struct entry *entry, const struct value *cell)
{
    const struct value *matrix = value_get(cell, "matrix");
    entry->cell_id = value_get_text(cell, "id", NULL);
    entry->name = value_get_text(cell, "name", entry->cell_id);
    entry->shard = value_get_text(cell, "shard", NULL);
    entry->matrix = matrix && matrix->type == VALUE_MAP ? matrix : NULL;
    entry->build = value_get_text(cell, "build", NULL);
    entry->optional = value_get_flag(cell, "optional");
    if (!settings_given(state->options, SETTING_QUEUE_TIMEOUT))
        entry->queue_timeout = value_get_number(cell, "queue-timeout", entry->queue_timeout);
    /* A pull request writes its own plan, so it gets no more than a project file may give. */
    double retries = value_get_number(cell, "machine-retries", entry->machine_retries);
    if (!settings_given(state->options, SETTING_MACHINE_RETRIES))
        entry->machine_retries =
            (int)fmin(fmax(retries, 0), settings_table[SETTING_MACHINE_RETRIES].most);
}

bool run_state_take_plan(struct run_state *state, struct remote_run *run, const struct value *plan,
                         struct error *error)
{
    const struct value *cells = value_get(plan, "cells");
    bool valid = value_get_number(plan, "format", 0) == CONTRACT_PLAN_FORMAT && cells &&
                 cells->type == VALUE_LIST && cells->items.count <= CONTRACT_MOST_CELLS;
    for (size_t i = 0; valid && i < cells->items.count; i++)
        valid = value_get_text(cells->items.items[i], "id", NULL) &&
                value_get_text(cells->items.items[i], "job", NULL);
    if (!valid)
        return error_set(error, STATUS_MACHINE, "%s is not a plan of format %d", CONTRACT_PLAN_FILE,
                         CONTRACT_PLAN_FORMAT);

    state->listings++;
    array_each (cell, &cells->items) {
        const char *job_name =
            arena_format(state->arena, "%s%s", run->prefix, value_get_text(*cell, "job", ""));
        array_push(state->arena, &run->cell_jobs, job_name);
        if (run == run_state_first_run(state))
            take_cell(state, entry_for(state, job_name), *cell);
    }
    run->planned = true;
    run->builds = value_get(plan, "builds");
    run->plan_is_empty = !cells->items.count;
    run->commit = value_get_text(plan, "commit", run->commit);
    return true;
}

/* False if the job is none that has been seen before. */
static bool update_try(struct run_state *state, const struct remote_run *run,
                       const struct remote_job *job, const struct value *json)
{
    array_each (entry, &state->entries) {
        if ((*entry)->listed_in == state->listings || !text_equal((*entry)->job_name, job->name))
            continue;
        array_each (each, &(*entry)->tries) {
            struct remote_job *known = &(*each)->job;
            if ((*each)->run != run)
                continue;
            if (remote_job_is_copy(job, known)) {
                known->id = job->id;
                known->attempt = job->attempt;
            } else if (known->id != job->id ||
                       (remote_job_has_ended(known) && known->attempt < job->attempt)) {
                continue; /* Gitea keeps a job's id when it is run again */
            } else if (!remote_job_has_ended(known) && (!text_equal(known->status, job->status) ||
                                                        !text_equal(known->runner, job->runner))) {
                *known = remote_job_read(state->arena, json, job->attempt);
            }
            (*entry)->listed_in = state->listings;
            return true;
        }
    }
    return false;
}

static void take_if_build(struct run_state *state, const struct remote_run *run,
                          struct entry *entry)
{
    array_each (build, &(run->builds ?: &value_null)->items) {
        if (!entry->cell_id && value_get_text(*build, "id", NULL) &&
            entry_is(state, entry, value_get_text(*build, "job", ""))) {
            take_cell(state, entry, *build);
            entry->is_build = true;
        }
    }
}

static void add_try(struct run_state *state, struct remote_run *run, struct remote_job job)
{
    struct entry *entry = entry_for(state, job.name);
    struct job_try *job_try = arena_new(state->arena, struct job_try);
    *job_try = (struct job_try){.run = run, .job = job, .attempt = job.attempt};
    array_push(state->arena, &entry->tries, job_try);
    take_if_build(state, run, entry);
    entry->listed_in = state->listings;

    /* Runs are read one after another, but their attempts may have taken turns. */
    struct job_try **tries = entry->tries.items;
    for (size_t i = entry->tries.count - 1;
         i && job.created && tries[i - 1]->run != run && tries[i - 1]->job.created > job.created;
         i--) {
        tries[i] = tries[i - 1];
        tries[i - 1] = job_try;
    }
}

static void note_other_job(struct run_state *state, struct remote_run *run,
                           const struct remote_job *job, const struct value *json)
{
    array_each (known, &run->other_jobs)
        if (known->id == job->id)
            return;
    if (remote_job_has_ended(job))
        array_push(state->arena, &run->other_jobs,
                   remote_job_read(state->arena, json, job->attempt));
}

void run_state_take_jobs(struct run_state *state, struct remote_run *run, int attempt,
                         const struct values *jobs)
{
    SCOPED_ARENA(scratch);
    struct values fresh = {0};
    state->listings++;
    array_each (json, jobs) {
        struct remote_job job = remote_job_read(&scratch, *json, attempt);
        /* Of a run that takes cells again, only those cells are followed. */
        bool counts =
            run == run_state_first_run(state) || text_index(job.name, run->cell_jobs.items) >= 0;
        if (counts && !update_try(state, run, &job, *json))
            array_push(&scratch, &fresh, *json);
        if (!counts)
            note_other_job(state, run, &job, *json);
    }
    array_each (json, &fresh)
        add_try(state, run, remote_job_read(state->arena, *json, attempt));
}
