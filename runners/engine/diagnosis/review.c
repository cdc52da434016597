#include "runners/engine/diagnosis/review.h"

#include "base/text.h"
#include "runners/engine/attempt.h"
#include "runners/engine/diagnosis/recheck.h"
#include "runners/output/secrets.h"

enum { UNCHECKED_TESTS_NAMED = 5 };

struct suspect {
    struct job *job;
    struct guard_signs first; /* of the attempt that failed, if one did */
    struct trial plain;
    bool minds_poison;
};
struct suspects ARRAY_OF(struct suspect);

/* Each stage has the suspects that are yet to be tried in its way. */
struct review {
    struct arena *arena;
    struct suite_run *suite;
    struct suspects plain, unpoisoned, padded, traced, after_others, unfit, unchecked;
};

static void pass_on(struct review *review, struct suspects *stage, const struct suspect *suspect)
{
    array_push(review->arena, stage, *suspect);
}

static struct guard_signs signs_of(const struct job *job)
{
    return job->record->signs ? *job->record->signs : (struct guard_signs){0};
}

static bool has_failed(const struct job *job)
{
    return outcome_is_failure(job->record->trial.outcome);
}

static bool is_clean(const struct trial *trial)
{
    return trial->outcome == OUTCOME_PASSED || trial->expected_failure;
}

static void run_in_mode(struct suite_run *suite, enum guard_mode mode)
{
    suite->record->memory.mode = mode;
    trials_run(suite);
    suite->record->memory.mode = GUARDS_ON;
}

/* Those that can share a process do, unless each is to be `alone`. */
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
        trial_add(together.items, together.count);
        together.count = 0;
    }
    if (suspects->count)
        run_in_mode(suspects->items->job->suite, mode);
}

static const char *hide(const struct job *job, const char *message)
{
    return secrets_hide_text(job->suite->arena, &job->suite->record->secrets, message);
}

static void explain(struct job *job, const char *message)
{
    job->record->failed_after = NULL; /* there is no earlier test to look for */
    run_emit(job->suite->record->run, &(struct event){EVENT_TEST_EXPLAINED, .test = job->test,
                                                      .index = trial_explained_attempt(job),
                                                      .attempt.message = hide(job, message)});
}

/* One that skipped itself may have asked about the allocator, or depend on one that has failed. */
static void try_plain(struct review *review)
{
    try_in_mode(&review->plain, GUARDS_OFF, false);
    array_each (suspect, &review->plain) {
        const struct trial *plain = &suspect->plain;
        suspect->plain = suspect->job->record->trial;
        bool was_skipped = suspect->job->test->status == TEST_SKIPPED;
        if (was_skipped ? is_clean(plain) || has_failed(suspect->job) : plain->expected_failure)
            pass_on(review, &review->unchecked, suspect);
        else if (suspect->first.finding)
            pass_on(review, &review->padded, suspect);
        else if (is_clean(plain))
            pass_on(review, review->suite->sanitized ? &review->unfit : &review->unpoisoned,
                    suspect);
    }
}

/* If poison makes no difference to how it fails, the allocator is what it cannot do with. */
static void try_unpoisoned(struct review *review)
{
    try_in_mode(&review->unpoisoned, GUARDS_UNPOISONED, false);
    array_each (suspect, &review->unpoisoned) {
        struct guard_signs signs = signs_of(suspect->job);
        suspect->minds_poison = !has_failed(suspect->job) || signs.nans < suspect->first.nans;
        bool is_bug = suspect->minds_poison || signs.is_fault;
        pass_on(review, is_bug ? &review->padded : &review->unfit, suspect);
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
        struct guard_signs signs = signs_of(job);
        if (signs.is_fault && signs.has_graphs && is_clean(&suspect->plain) &&
            !suspect->minds_poison)
            pass_on(review, &review->unfit, suspect);
        else if (signs.finding)
            explain(job, signs.finding);
        else if (has_failed(job) && suspect->minds_poison)
            explain(job, describe_unwritten(job->suite->arena, signs.clue));
        else if (suspect->first.finding || suspect->first.is_fault)
            pass_on(review, suspect->first.is_fault ? &review->traced : &review->after_others,
                    suspect);
    }
}

/* What has faulted at the unmapped page, and changed nothing in a mapped one, is a read. */
static void try_traced(struct review *review)
{
    try_in_mode(&review->traced, GUARDS_TRACED, true);
    array_each (suspect, &review->traced) {
        const char *finding = signs_of(suspect->job).finding;
        const char *vague = finding ? strstr(finding, GUARDS_OUT_OF_BOUNDS) : NULL;
        if (vague)
            explain(suspect->job,
                    arena_format(review->suite->arena, "%.*s%s%s", (int)(vague - finding), finding,
                                 "read past the end of an allocation",
                                 vague + strlen(GUARDS_OUT_OF_BOUNDS)));
        else if (!has_failed(suspect->job))
            pass_on(review, &review->after_others, suspect);
    }
}

/* Nothing waits for the device between a program's cases, so a finding can come a case too late. */
static void try_after_others(struct review *review, const struct suspect *suspect)
{
    struct jobs before = trial_predecessors(review->arena, suspect->job, suspect->first.after);
    if (!before.count || !is_clean(&suspect->plain))
        return;
    trial_add(before.items, before.count);
    run_in_mode(review->suite, GUARDS_TRACED);
    bool has_culprit = false;
    array_each (job, &before) {
        const char *finding = signs_of(*job).finding;
        if (!finding || (*job)->test->status == TEST_FAILED)
            continue;
        has_culprit = true;
        trial_keep(*job, &(*job)->record->trial, hide(*job, finding));
    }
    if (has_culprit)
        trial_accept(suspect->job, &suspect->plain, EXCUSE_VICTIM);
}

/* It takes one more failure, and then a pass in earnest, to tell this from a flaky test. */
static void try_unfit(struct review *review)
{
    try_in_mode(&review->unfit, GUARDS_UNPOISONED, false);
    array_each (suspect, &review->unfit)
        if (has_failed(suspect->job) &&
            (signs_of(suspect->job).is_fault || !signs_of(suspect->job).finding))
            pass_on(review, &review->unchecked, suspect);
}

static void run_again_unchecked(struct job *job)
{
    job->record->is_unchecked = true;
    job->record->repeats = 0;
    job->settled = false;
    for (size_t i = 0; i < job->test->attempts.count; i++)
        if (attempt_counts_against(&job->test->attempts.items[i]))
            attempt_excuse(job, i, EXCUSE_GUARDS);
}

static void let_off(const struct review *review)
{
    struct suite_run *suite = review->suite;
    const struct suspects *unchecked = &review->unchecked;
    SCOPED_BUFFER(names);
    if (!unchecked->count)
        return;
    array_each (suspect, unchecked) {
        run_again_unchecked(suspect->job);
        if (suspect - unchecked->items < UNCHECKED_TESTS_NAMED)
            buffer_join(&names, ", ", suspect->job->test->id);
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
            array_push(&scratch, &review.plain, {*job, signs_of(*job)});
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
    try_unfit(&review);
    let_off(&review);
    run->failing_fast = was_stopped && suite->record->failures >= (size_t)suite->most_failures;
    return !run_is_over(run);
}
