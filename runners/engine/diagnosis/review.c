#include "runners/engine/diagnosis/review.h"

#include "base/text.h"
#include "runners/engine/attempt.h"
#include "runners/engine/diagnosis/recheck.h"

enum { UNCHECKED_TESTS_NAMED = 5 };

struct suspect {
    struct job *job;
    struct guard_evidence first; /* of the attempt that failed, if one did */
    struct recheck plain;
    bool depends_on_poison;
};
struct suspects ARRAY_OF(struct suspect);

/* Each list holds the suspects for one stage of the review. */
struct review {
    struct arena *arena;
    struct suite_run *suite;
    struct suspects plain, unpoisoned, padded, traced, after_others, incompatible, unchecked;
};

static struct guard_evidence evidence_of(const struct job *job)
{
    return job->record->evidence ? *job->record->evidence : (struct guard_evidence){0};
}

static bool has_failed(const struct job *job)
{
    return outcome_is_failure(job->record->recheck.outcome);
}

static bool is_clean(const struct recheck *recheck)
{
    return recheck->outcome == OUTCOME_PASSED || recheck->expected_failure;
}

static void run_in_mode(struct suite_run *suite, enum guard_mode mode)
{
    suite->record->memory.mode = mode;
    recheck_run(suite);
    suite->record->memory.mode = GUARDS_ON;
}

/* Jobs that can share a process do so, unless `alone` is set. */
static void try_in_mode(const struct suspects *suspects, enum guard_mode mode, bool alone)
{
    SCOPED_ARENA(scratch);
    struct jobs together = {0};
    array_each (suspect, suspects) {
        struct job *job = suspect->job;
        bool is_last = suspect + 1 == suspects->items + suspects->count;
        array_push(&scratch, &together, job);
        if (!is_last && suspect[1].job->record->profile == job->record->profile && !alone &&
            job->feeding != FEED_ONE && !job->settings->isolate)
            continue;
        recheck_add(together.items, together.count);
        together.count = 0;
    }
    if (suspects->count)
        run_in_mode(suspects->items->job->suite, mode);
}

static void explain(struct job *job, const char *message)
{
    message = run_hide_secrets(job->suite->record->run, message);
    job->record->failed_after = NULL; /* there is no earlier test to look for */
    run_emit(job->suite->record->run,
             &(struct event){EVENT_TEST_EXPLAINED, .test = job->test,
                             .index = recheck_explained_attempt(job), .attempt.message = message});
}

/* A test that skipped itself may have checked the allocator, or depend on a test that failed. */
static void try_plain(struct review *review)
{
    try_in_mode(&review->plain, GUARDS_OFF, false);
    array_each (suspect, &review->plain) {
        const struct recheck *plain = &suspect->plain;
        suspect->plain = suspect->job->record->recheck;
        bool was_skipped = suspect->job->test->status == TEST_SKIPPED;
        if (was_skipped ? is_clean(plain) || has_failed(suspect->job) : plain->expected_failure)
            array_push(review->arena, &review->unchecked, *suspect);
        else if (suspect->first.finding)
            array_push(review->arena, &review->padded, *suspect);
        else if (is_clean(plain))
            array_push(review->arena,
                       review->suite->sanitized ? &review->incompatible : &review->unpoisoned,
                       *suspect);
    }
}

/* If a test fails the same way without poison, it is incompatible with the guards' allocator. */
static void try_unpoisoned(struct review *review)
{
    try_in_mode(&review->unpoisoned, GUARDS_UNPOISONED, false);
    array_each (suspect, &review->unpoisoned) {
        struct guard_evidence evidence = evidence_of(suspect->job);
        suspect->depends_on_poison =
            !has_failed(suspect->job) || evidence.nans < suspect->first.nans;
        bool is_bug = suspect->depends_on_poison || evidence.is_fault;
        array_push(review->arena, is_bug ? &review->padded : &review->incompatible, *suspect);
    }
}

static const char *describe_unwritten(struct arena *arena, const char *clue)
{
    return arena_format(arena, "guards: its result depends on memory that was never written%s%s",
                        clue ? ": " : "", clue ?: "");
}

/* Without its pool, PyTorch has no memory behind a graph's tensors until the graph has run. */
static void try_padded(struct review *review)
{
    try_in_mode(&review->padded, GUARDS_PADDED, true);
    array_each (suspect, &review->padded) {
        struct job *job = suspect->job;
        struct guard_evidence evidence = evidence_of(job);
        if (evidence.is_fault && evidence.has_graphs && is_clean(&suspect->plain) &&
            !suspect->depends_on_poison)
            array_push(review->arena, &review->incompatible, *suspect);
        else if (evidence.finding)
            explain(job, evidence.finding);
        else if (has_failed(job) && suspect->depends_on_poison)
            explain(job, describe_unwritten(job->suite->arena, evidence.clue));
        else if (suspect->first.finding || suspect->first.is_fault)
            array_push(review->arena,
                       suspect->first.is_fault ? &review->traced : &review->after_others, *suspect);
    }
}

/* An access that faults on an unmapped page, and changes nothing in a mapped one, is a read. */
static void try_traced(struct review *review)
{
    try_in_mode(&review->traced, GUARDS_TRACED, true);
    array_each (suspect, &review->traced) {
        const char *finding = evidence_of(suspect->job).finding;
        const char *vague = finding ? strstr(finding, GUARDS_OUT_OF_BOUNDS) : NULL;
        if (vague)
            explain(suspect->job,
                    arena_format(review->suite->arena, "%.*s%s%s", (int)(vague - finding), finding,
                                 "read past the end of an allocation",
                                 vague + strlen(GUARDS_OUT_OF_BOUNDS)));
        else if (!has_failed(suspect->job))
            array_push(review->arena, &review->after_others, *suspect);
    }
}

/* Nothing waits for the device between a program's cases, so a finding can come a case too late. */
static void try_after_others(struct review *review, const struct suspect *suspect)
{
    struct jobs before = recheck_predecessors(review->arena, suspect->job, suspect->first.after);
    if (!before.count || !is_clean(&suspect->plain))
        return;
    recheck_add(before.items, before.count);
    run_in_mode(review->suite, GUARDS_TRACED);
    bool has_culprit = false;
    array_each (job, &before) {
        const char *finding = evidence_of(*job).finding;
        if (!finding || (*job)->test->status == TEST_FAILED)
            continue;
        has_culprit = true;
        recheck_record(*job, &(*job)->record->recheck,
                       run_hide_secrets(review->suite->record->run, finding));
    }
    if (has_culprit)
        recheck_accept(suspect->job, &suspect->plain, EXCUSE_VICTIM);
}

/* A second failure here, and then a pass without checks, tell this from a flaky test. */
static void try_incompatible(struct review *review)
{
    try_in_mode(&review->incompatible, GUARDS_UNPOISONED, false);
    array_each (suspect, &review->incompatible)
        if (has_failed(suspect->job) &&
            (evidence_of(suspect->job).is_fault || !evidence_of(suspect->job).finding))
            array_push(review->arena, &review->unchecked, *suspect);
}

static void rerun_unchecked(const struct review *review)
{
    struct suite_run *suite = review->suite;
    const struct suspects *unchecked = &review->unchecked;
    SCOPED_BUFFER(names);
    if (!unchecked->count)
        return;
    array_each (suspect, unchecked) {
        struct job *job = suspect->job;
        job->record->is_unchecked = true;
        job->record->repeats = 0;
        job->settled = false;
        attempt_excuse_failures(job, EXCUSE_GUARDS);
        if (suspect - unchecked->items < UNCHECKED_TESTS_NAMED)
            buffer_join(&names, ", ", job->test->id);
    }
    suite_note(suite, "%zu test%s could not run with %s, and ran without: %s%s", unchecked->count,
               text_plural(unchecked->count), suite->sanitized ? "compute-sanitizer" : "guards",
               names.bytes, unchecked->count > UNCHECKED_TESTS_NAMED ? ", ..." : "");
}

bool review_run(struct suite_run *suite)
{
    SCOPED_ARENA(scratch);
    struct run *run = suite->record->run;
    struct review review = {&scratch, suite};
    array_each (job, &suite->jobs) {
        if ((*job)->record->awaits_review && (*job)->settled)
            array_push(&scratch, &review.plain, {*job, evidence_of(*job)});
        (*job)->record->awaits_review = false;
    }
    if (!review.plain.count)
        return false;
    bool was_stopped = run->failing_fast;
    run->failing_fast = false;
    try_plain(&review);
    try_unpoisoned(&review);
    try_padded(&review);
    try_traced(&review);
    array_each (suspect, &review.after_others)
        try_after_others(&review, suspect);
    try_incompatible(&review);
    rerun_unchecked(&review);
    run->failing_fast = was_stopped && suite->record->failures >= (size_t)suite->most_failures;
    return !run_is_over(run);
}
