#include "runners/engine/selection.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/engine/last_failures.h"
#include "runners/engine/packing/partition.h"
#include "runners/engine/timings.h"
#include "runners/output/folder.h"

enum { LARGEST_SEQUENCE = 64 << 20 };

/* For a test of a suite that has no timings at all. */
#define USUAL_SECONDS 0.01

struct selection {
    struct buffer last_journal; /* until it has been made into last_run */
    struct timings last_run;
    struct timings timings;
    struct strings failed;   /* ids, with --failed or --failed-in */
    int seed;                /* of the run in which those failed, or 0 */
    struct strings sequence; /* ids, with --sequence */
    double *shard_seconds;   /* each shard's load so far, over all suites */
    bool *overrides_matched;
    const char *near_match; /* a test that --tests would match without its suite; or NULL */
};

static bool read_sequence(struct run *run, const char *path, struct error *error)
{
    SCOPED_BUFFER(text);
    if (!file_read(path, LARGEST_SEQUENCE, &text, error)) {
        error->status = STATUS_USAGE;
        return false;
    }
    run->selection->sequence = text_split(run->arena, buffer_text(&text), "\r\n");
    return run->selection->sequence.count ||
           error_at(error, (struct position){path}, "it lists no test");
}

/* Parsed late, so that a long journal is read while a worker is opening its device. */
static const struct timings *last_run(struct run *run)
{
    struct selection *selection = run->selection;
    if (selection->last_journal.length)
        selection->last_run = timings_from_journal(run->arena, &selection->last_journal);
    buffer_release(&selection->last_journal);
    return &selection->last_run;
}

static bool find_failed(struct run *run, struct error *error)
{
    struct selection *selection = run->selection;
    struct last_failures last = last_failures_read(run->arena, run->options->out);
    selection->failed = last.ids;
    selection->seed = last.seed;
    if (selection->failed.count)
        return true;
    error_set(error, STATUS_USAGE, "--failed: %s in %s",
              selection->last_journal.length ? "no test failed last time"
                                             : "there is no earlier run",
              path_to_display(run->options->out));
    error->cause = RUN_NOTHING_FAILED;
    return false;
}

bool selection_open(struct run *run, struct error *error)
{
    struct arena *arena = run->arena;
    const struct run_options *options = run->options;
    struct selection *selection = run->selection = arena_new(arena, struct selection);
    struct error ignored;
    if (options->failed || !options->timings)
        file_read(path_join(arena, options->out, FOLDER_JOURNAL), LARGEST_TIMINGS,
                  &selection->last_journal, &ignored);
    selection->overrides_matched = arena_new_array(arena, bool, run->cell->overrides.count);
    selection->shard_seconds = arena_new_array(arena, double, run->cell->settings.shards);
    if (options->failures) {
        selection->failed = options->failures->tests;
        selection->seed = options->failures->seed;
    }
    return (!options->timings ||
            timings_from_file(arena, options->timings, &selection->timings, error)) &&
           (!options->sequence || read_sequence(run, options->sequence, error)) &&
           (!options->failed || find_failed(run, error));
}

void selection_close(struct run *run)
{
    buffer_release(&run->selection->last_journal);
}

int selection_seed(const struct run *run)
{
    return run->selection->seed;
}

bool selection_is_narrow(const struct run *run)
{
    return run->options->tests.count || run->selection->failed.count || run->options->sequence ||
           run->options->replaces_suites;
}

/* A file that could not be listed failed under its own name, and stands for its cases. */
static bool is_within(const struct strings *ids, const char *id)
{
    array_each (whole, ids)
        if (text_starts_with(id, *whole) &&
            (!id[strlen(*whole)] || text_starts_with(id + strlen(*whole), "::")))
            return true;
    return false;
}

bool selection_wants(const struct run *run, const char *id)
{
    const struct run_options *options = run->options;
    return (!options->tests.count || glob_match_any(&options->tests, id) ||
            is_within(&options->tests, id)) &&
           (!run->selection->failed.count || is_within(&run->selection->failed, id)) &&
           (!options->sequence || text_index(id, run->selection->sequence.items) >= 0);
}

struct strings selection_unrepeated(const struct run *run)
{
    struct strings missed = {0};
    if (!run->options->failures)
        return missed;
    array_each (id, &run->selection->failed) {
        bool ran = !selection_wants(run, *id);
        for (size_t i = 0; i < run->result->tests.count && !ran; i++) {
            const struct test *test = run->result->tests.items[i];
            ran = (test->status != TEST_SKIPPED || test->details.expected_failure) &&
                  is_within(&(struct strings){id, 1}, test->id);
        }
        if (!ran)
            array_push(run->arena, &missed, *id);
    }
    return missed;
}

/* Whether any pattern matches `prefix` up to its first wildcard. True if there are no patterns. */
static bool any_matches_prefix(const struct strings *patterns, const char *wildcards,
                               const char *prefix)
{
    array_each (pattern, patterns)
        if (strncmp(*pattern, prefix, MIN(strcspn(*pattern, wildcards), strlen(prefix))) == 0)
            return true;
    return !patterns->count;
}

bool selection_may_want(const struct run *run, const char *prefix)
{
    /* A pattern that names no suite may be a test's bare name, which gets a note. */
    bool names_a_suite = false;
    array_each (suite, &run->cell->suites)
        names_a_suite =
            names_a_suite || any_matches_prefix(&run->options->tests, "*?", suite->name);
    return (!names_a_suite || any_matches_prefix(&run->options->tests, "*?", prefix)) &&
           any_matches_prefix(&run->selection->failed, "", prefix) &&
           any_matches_prefix(&run->selection->sequence, "", prefix);
}

void selection_note_test(struct run *run, const char *id, const char *name)
{
    struct selection *selection = run->selection;
    for (size_t i = 0; i < run->cell->overrides.count; i++)
        if (!selection->overrides_matched[i])
            selection->overrides_matched[i] =
                glob_match_any(&run->cell->overrides.items[i].tests, id);
    if (!selection->near_match && name && glob_match_any(&run->options->tests, name) &&
        !glob_match_any(&run->options->tests, id))
        selection->near_match = arena_string(run->arena, id);
}

void selection_note_unmatched(struct run *run)
{
    const struct selection *selection = run->selection;
    if (selection->near_match)
        run_note(run, "--tests does not match %s: an id starts with its suite's name",
                 selection->near_match);
    bool whole = !selection_is_narrow(run) && !run->cell->lacks_suites;
    for (size_t i = 0; i < run->cell->overrides.count && whole; i++)
        if (!selection->overrides_matched[i] && !run_is_over(run))
            run_note(run, "the override for %s matches no test of this cell",
                     text_join(run->arena, &run->cell->overrides.items[i].tests, ", "));
}

/* Gives each job its time from the timings; one that has none gets the mean. */
static void estimate(const struct jobs *jobs, const struct timings *timings, double fallback)
{
    double total = 0;
    size_t known = 0;
    array_each (job, jobs) {
        const struct timing *timing = timings_find(timings, (*job)->test->id);
        (*job)->record->estimate = timing ? timing->seconds : 0;
        total += (*job)->record->estimate;
        known += (*job)->record->estimate > 0;
    }
    array_each (job, jobs)
        if ((*job)->record->estimate == 0)
            (*job)->record->estimate = known ? total / (double)known : fallback;
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp((*(struct job *const *)a)->test->id, (*(struct job *const *)b)->test->id);
}

/* Uses only --timings and sorted ids, because runners differ in their last runs and list order. */
void selection_keep_shard(struct suite_run *suite)
{
    const struct cell *cell = suite->record->run->cell;
    struct selection *selection = suite->record->run->selection;
    struct jobs *jobs = &suite->jobs;
    if (!cell->shard || selection->failed.count)
        return;
    SCOPED_ARENA(scratch);
    struct jobs sorted = {0};
    struct pieces pieces = {0};
    estimate(jobs, &selection->timings, 1);
    array_each (job, jobs)
        if (!(*job)->record->unlisted)
            array_push(&scratch, &sorted, *job);
    if (!sorted.count)
        return;
    qsort(sorted.items, sorted.count, sizeof *sorted.items, compare_ids);
    for (size_t i = 0; i < sorted.count; i++)
        array_push(&scratch, &pieces, {sorted.items[i]->record->estimate, i});
    partition_longest_first(&pieces, selection->shard_seconds, (size_t)cell->settings.shards);

    array_each (piece, &pieces) {
        struct job *job = sorted.items[piece->index];
        job->record->elsewhere = piece->part + 1 != (size_t)cell->shard;
        job->settled = job->settled || job->record->elsewhere; /* so that nothing waits for it */
        suite->record->other_shards += job->record->elsewhere;
    }
    size_t kept = 0;
    array_each (job, jobs)
        if (!(*job)->record->elsewhere)
            jobs->items[kept++] = *job;
    jobs->count = kept;
}

void selection_order(struct arena *arena, struct suite_run *suite, struct jobs *jobs)
{
    struct run *run = suite->record->run;
    const struct selection *selection = run->selection;
    const struct strings *sequence = &selection->sequence;
    estimate(&suite->jobs, selection->timings.count ? &selection->timings : last_run(run),
             USUAL_SECONDS);
    struct pieces order = {0};
    for (size_t i = 0; i < suite->jobs.count; i++)
        if (!suite->jobs.items[i]->settled)
            array_push(arena, &order,
                       {-text_index(suite->jobs.items[i]->test->id, sequence->items), i});
    if (sequence->count)
        pieces_sort_longest_first(&order);
    array_each (piece, &order)
        array_push(arena, jobs, suite->jobs.items[piece->index]);
}
