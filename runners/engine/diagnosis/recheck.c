#include "runners/engine/diagnosis/recheck.h"

#include "runners/engine/attempt.h"
#include "runners/engine/chunks.h"
#include "runners/engine/engine.h"

void trial_add(struct job *const *jobs, size_t count)
{
    struct schedule *schedule = jobs[0]->suite->record->run->schedule;
    struct chunk *chunk = chunks_insert(schedule, jobs[0], SHARING_OWN_PROCESS);
    for (size_t i = 0; i < count; i++) {
        jobs[i]->record->trial = (struct trial){OUTCOME_INTERRUPTED};
        jobs[i]->record->signs = NULL;
        job_list_append(&chunk->jobs, jobs[i]);
    }
}

void trials_run(struct suite_run *suite)
{
    suite->trying = true;
    engine_drain(suite->record->run);
    suite->trying = false;
}

struct jobs trial_predecessors(struct arena *arena, const struct job *job,
                               const struct lineage *lineage)
{
    struct job_list list = {0};
    for (; lineage; lineage = lineage->earlier)
        if (lineage->job != job)
            job_list_prepend(&list, lineage->job);
    struct jobs jobs = {0};
    for (; list.first; job_list_remove(list.first))
        array_push(arena, &jobs, list.first);
    return jobs;
}

void trial_keep(struct job *job, const struct trial *trial, const char *message)
{
    struct suite_record *record = job->suite->record;
    record->failures -= job_is_red(job);
    run_emit(record->run, &(struct event){EVENT_ATTEMPT_ENDED, .test = job->test,
                                          .attempt = {trial->outcome, trial->seconds, message},
                                          .details.expected_failure = trial->expected_failure,
                                          .in_doubt = true});
    record->failures += job_is_red(job);
}

void trial_accept(struct job *job, const struct trial *trial, enum excuse excuse)
{
    const struct suite_kind *kind = job->suite->record->kind;
    trial_keep(job, trial, NULL);
    for (size_t i = 0; i < job->test->attempts.count; i++)
        if (attempt_counts_against(&job->test->attempts.items[i]))
            attempt_excuse(job, i, excuse);
    if (kind->recorded)
        kind->recorded(job);
}

size_t trial_explained_attempt(const struct job *job)
{
    return (size_t)(test_last_failure(job->test) - job->test->attempts.items);
}
