#include "runners/engine/diagnosis/recheck.h"

#include "runners/engine/attempt.h"
#include "runners/engine/chunks.h"
#include "runners/engine/engine.h"

void recheck_add(struct job *const *jobs, size_t count)
{
    struct schedule *schedule = jobs[0]->suite->record->run->schedule;
    struct chunk *chunk = chunks_insert(schedule, jobs[0], SHARING_OWN_PROCESS);
    for (size_t i = 0; i < count; i++) {
        jobs[i]->record->recheck = (struct recheck){OUTCOME_INTERRUPTED};
        jobs[i]->record->evidence = NULL;
        job_list_append(&chunk->jobs, jobs[i]);
    }
}

void recheck_run(struct suite_run *suite)
{
    suite->rechecking = true;
    engine_drain(suite->record->run);
    suite->rechecking = false;
}

struct jobs recheck_predecessors(struct arena *arena, const struct job *job,
                                 const struct case_history *history)
{
    struct job_list list = {0};
    for (; history; history = history->earlier)
        if (history->job != job)
            job_list_prepend(&list, history->job);
    struct jobs jobs = {0};
    for (; list.first; job_list_remove(list.first))
        array_push(arena, &jobs, list.first);
    return jobs;
}

void recheck_record(struct job *job, const struct recheck *recheck, const char *message)
{
    struct suite_record *record = job->suite->record;
    record->failures -= job_is_red(job);
    run_emit(record->run, &(struct event){EVENT_ATTEMPT_ENDED, .test = job->test,
                                          .attempt = {recheck->outcome, recheck->seconds, message},
                                          .details.expected_failure = recheck->expected_failure,
                                          .in_doubt = true});
    record->failures += job_is_red(job);
}

void recheck_accept(struct job *job, const struct recheck *recheck, enum excuse excuse)
{
    const struct suite_kind *kind = job->suite->record->kind;
    recheck_record(job, recheck, NULL);
    attempt_excuse_failures(job, excuse);
    if (kind->recorded)
        kind->recorded(job);
}

size_t recheck_explained_attempt(const struct job *job)
{
    return (size_t)(test_last_failure(job->test) - job->test->attempts.items);
}
