#include "runners/engine/attempt.h"

#include <sys/param.h>

#include "base/data/json.h"
#include "base/path.h"
#include "runners/engine/blame.h"
#include "runners/engine/symptoms.h"
#include "runners/output/folder.h"
#include "runners/output/metrics.h"

static void blame_host(struct run *run, struct attempt *attempt, struct capture *output,
                       const struct environment *environment)
{
    const char *written[] = {run->scratch, run->cell->folder};
    const char *fault = symptoms_of_host(
        run->arena, attempt, output, &(struct strings){written, COUNT_OF(written)}, environment);
    if (fault) {
        attempt->outcome = OUTCOME_MACHINE;
        attempt->message = fault;
    }
}

void attempt_complete(struct run *run, struct attempt *attempt, const char *name,
                      struct capture *output, const struct environment *environment,
                      bool always_log)
{
    if (attempt->outcome == OUTCOME_PASSED && !attempt->message && !always_log)
        return;
    if (outcome_is_failure(attempt->outcome))
        blame_host(run, attempt, output, environment);
    run_find_secrets(run, environment);
    const char *message = attempt->message ?: "";
    attempt->message = *message ? arena_string(run->arena, run_hide_secrets(run, message)) : NULL;
    if (output->total && (attempt->outcome != OUTCOME_PASSED || always_log))
        attempt->log = folder_save_log(run, run_hide_secrets(run, name), output);
}

bool job_is_red(const struct job *job)
{
    const struct test *test = job->test;
    bool forbidden = test->status == TEST_FLAKY && job->settings->flaky == POLICY_FAIL;
    return (test->status == TEST_FAILED || forbidden) && !test->quarantined;
}

static void emit_attempt(struct job *job, struct event *event)
{
    struct suite_run *suite = job->suite;
    struct run *run = suite->record->run;
    const struct attempt *attempt = &event->attempt;
    event->test = job->test;
    if (outcome_is_failure(attempt->outcome)) {
        event->details.file = job->file;
        event->details.line = job->line;
    }
    job->settled = !event->again;
    run_emit(run, event);
    if (job_is_red(job) && ++suite->record->failures >= (size_t)suite->most_failures &&
        suite->most_failures)
        run->failing_fast = true;
    if (attempt->outcome == OUTCOME_MACHINE && !event->again && !run->halted)
        run_problem(run, BLAME_MACHINE, attempt->log, "%s: %s", job->test->id,
                    attempt->message ?: "the machine failed");
}

void suite_settle(struct job *job, struct attempt attempt)
{
    job_list_remove(job);
    job->settled = true;
    if (job->suite->record->listing) {
        job->record->early_result = arena_new(job->suite->arena, struct attempt);
        *job->record->early_result = attempt;
    } else if (!job->suite->rechecking) {
        emit_attempt(job, &(struct event){EVENT_ATTEMPT_ENDED, .attempt = attempt});
    }
}

static size_t count_outcomes(const struct test *test, enum outcome outcome, device_set not_on)
{
    size_t count = 0;
    array_each (attempt, &test->attempts)
        count += attempt->outcome == outcome && !(attempt->devices & not_on);
    return count;
}

/* Only the excuses here can let a retry that nobody asked for turn a cell green. */
static enum next_attempt follow_failure(struct job *job, struct ending *ending,
                                        const struct attempt_context *context)
{
    struct attempt *attempt = &ending->attempt;
    bool crowded = attempt->outcome == OUTCOME_OUT_OF_MEMORY && context->crowded;
    if (ending->rerun == RERUN_IN_THIS_PROCESS && !ending->damaged)
        return NEXT_HERE;
    if (job->suite->record->run->options->sequence || ending->is_final)
        return NEXT_NONE;
    if ((crowded || (context->killed && attempt->outcome == OUTCOME_CRASHED)) &&
        !job->record->tried_alone) {
        job->record->tried_alone = true;
        attempt->excused = crowded ? EXCUSE_CROWDED : EXCUSE_KILLED;
        return NEXT_ALONE;
    }
    if (job->fails_only_alone && job->feeding != FEED_ONE) {
        job->feeding = FEED_ONE;
        attempt->excused = EXCUSE_SHARED;
        return NEXT_IN_NEW_PROCESS;
    }
    bool again = ending->rerun || test_count_failures(job->test) < (size_t)job->settings->reruns;
    return again ? NEXT_IN_NEW_PROCESS : NEXT_NONE;
}

int job_count_rounds(const struct job *job)
{
    return job->suite->rechecking ? 1 : MAX(job->suite->repeat - job->record->repeats, 1);
}

static enum next_attempt follow_round(struct job *job)
{
    return ++job->record->repeats < job->suite->repeat ? NEXT_REPETITION : NEXT_NONE;
}

static enum next_attempt follow(struct job *job, struct ending *ending,
                                const struct attempt_context *context)
{
    struct run *run = job->suite->record->run;
    const struct test *test = job->test;
    enum outcome outcome = ending->attempt.outcome;
    if (outcome == OUTCOME_PASSED)
        return follow_round(job);
    if (outcome == OUTCOME_SKIPPED || outcome == OUTCOME_INTERRUPTED)
        return NEXT_NONE;
    bool can_probe = blame_notice(run, job, &ending->attempt);
    if (outcome != OUTCOME_MACHINE) {
        enum next_attempt next = follow_failure(job, ending, context);
        bool is_round = job->suite->keeps_going && next != NEXT_HERE && !ending->attempt.excused;
        return is_round ? follow_round(job) : next;
    }
    /* A second machine fault on devices that pass their probes will not be fixed by moving. */
    bool is_second =
        !(context->devices & run->lost) && count_outcomes(test, OUTCOME_MACHINE, run->lost);
    return can_probe && !is_second ? NEXT_IN_NEW_PROCESS : NEXT_NONE;
}

static void judge(struct run *run, struct ending *ending, struct worker *worker,
                  const struct attempt_context *context)
{
    struct attempt *attempt = &ending->attempt;
    attempt->devices = context->devices;
    if (attempt->outcome == OUTCOME_FAILED || attempt->outcome == OUTCOME_CRASHED)
        attempt->outcome = symptoms_refine(ending, worker->output);
    if (!outcome_is_clean(attempt->outcome) && attempt->devices & run->lost &&
        !run->loop->stop_requests)
        *attempt = (struct attempt){OUTCOME_MACHINE, attempt->seconds, "its device had failed",
                                    .devices = attempt->devices};
    ending->damaged = ending->damaged || attempt->outcome == OUTCOME_DEVICE_FAULT ||
                      attempt->outcome == OUTCOME_MACHINE;
}

static struct test_details details_of(struct job *job, const struct ending *ending,
                                      const struct worker *worker)
{
    SCOPED_ARENA(scratch);
    struct suite_run *suite = job->suite;
    struct test_details details = {.expected_failure = ending->expected_failure};
    if (ending->metrics || (worker->folder && worker->feeding != FEED_STREAM))
        metrics_read(suite->record->run,
                     ending->metrics ?: path_join(&scratch, worker->folder, METRICS_FILE),
                     job->test->id, ending->attempt.outcome == OUTCOME_PASSED, &details);
    if (!details.metrics.count && worker->folder && worker->feeding == FEED_ONE)
        metrics_read(suite->record->run, path_join(&scratch, worker->folder, GOOGLE_BENCHMARK_FILE),
                     job->test->id, ending->attempt.outcome == OUTCOME_PASSED, &details);
    if (!ending->properties)
        return details;
    struct value *properties = value_map(&scratch);
    properties->exact_keys = true;
    array_each (property, &ending->properties->members)
        value_put_text(&scratch, properties, property->key,
                       run_hide_secrets(suite->record->run, property->value->text ?: ""));
    details.properties = json_duplicate(suite->arena, properties);
    return details;
}

enum next_attempt attempt_record(struct job *job, struct ending *ending, struct worker *worker,
                                 const struct attempt_context *context)
{
    struct run *run = job->suite->record->run;
    const struct suite_kind *kind = job->suite->record->kind;
    struct attempt *attempt = &ending->attempt;
    judge(run, ending, worker, context);
    if (job->suite->rechecking) {
        job->record->recheck = (struct recheck){attempt->outcome, attempt->seconds,
                                                ending->expected_failure, !context->first_failure};
        return ending->rerun == RERUN_IN_THIS_PROCESS && !ending->damaged ? NEXT_HERE : NEXT_NONE;
    }
    attempt_complete(run, attempt, job->test->id, worker->output, &worker->environment,
                     kind->one_test || run->options->keeps_all_logs);
    attempt->is_sample = job->suite->keeps_going;
    ending->damaged = ending->damaged || attempt->outcome == OUTCOME_MACHINE;
    if (outcome_is_failure(attempt->outcome) && !ending->is_final) {
        job->record->failed_after = context->history;
        job->record->earlier_failure = context->first_failure;
    }

    enum next_attempt next = follow(job, ending, context);
    emit_attempt(job, &(struct event){
                          EVENT_ATTEMPT_ENDED, .attempt = *attempt,
                          .details = details_of(job, ending, worker), .again = next != NEXT_NONE,
                          .in_doubt = (context->first_failure || job->record->awaits_review) &&
                                      outcome_is_failure(attempt->outcome) && !attempt->is_sample});
    if (kind->recorded)
        kind->recorded(job);
    return next;
}

void attempt_give_up(struct job *job)
{
    job_list_remove(job);
    if (!job->settled && test_count_failures(job->test))
        run_emit(job->suite->record->run, &(struct event){EVENT_TEST_CONCLUDED, .test = job->test});
}

void attempt_excuse(struct job *job, size_t index, enum excuse excuse)
{
    job->suite->record->failures -= job_is_red(job);
    run_emit(job->suite->record->run, &(struct event){EVENT_TEST_EXCUSED, .test = job->test,
                                                      .attempt.excused = excuse, .index = index});
    job->suite->record->failures += job_is_red(job);
}

void attempt_excuse_failures(struct job *job, enum excuse excuse)
{
    for (size_t i = 0; i < job->test->attempts.count; i++)
        if (attempt_counts_against(&job->test->attempts.items[i]))
            attempt_excuse(job, i, excuse);
}
