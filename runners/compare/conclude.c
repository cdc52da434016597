/* Turns a comparison's findings into its cell's notes and problems. */
#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "results/json.h"
#include "runners/compare/comparison.h"
#include "runners/output/comparison.h"

static bool is_gated(const struct measure *measure)
{
    return measure->on_new && measures_are_gated(measure->settings);
}

/* In a shard, a test that the old side lacks may be in another of its shards, so it is left out. */
static void list_the_rest(struct comparison *comparison)
{
    SCOPED_ARENA(scratch);
    struct run *run = comparison->run;
    struct strings known = measures_old_tests(&scratch, &comparison->measures);
    struct tests tests = {0};
    array_each (test, &run->result->tests)
        if (!run->cell->shard || !known.count || text_index((*test)->id, known.items) >= 0)
            array_push(&scratch, &tests, *test);
    measures_list_new(&comparison->measures, &tests, run->cell);
}

static void record(struct comparison *comparison)
{
    struct run *run = comparison->run;
    struct value *summary = value_map(run->arena);
    value_put_text(run->arena, summary, "ref", run->cell->settings.against);
    value_put_text(run->arena, summary, "commit", comparison->commit.id);
    value_put_number(run->arena, summary, "seconds", result_json_seconds(comparison->seconds));
    run_emit(run, &(struct event){EVENT_COMPARED,
                                  .value = measures_to_value(&comparison->measures, summary)});
}

/* A time says it more plainly than the rate that follows from it. */
static bool outranks(const struct measure *measure, const struct measure *other)
{
    return measure->metric.higher_is_better != other->metric.higher_is_better
               ? other->metric.higher_is_better
               : measure->paired.change > other->paired.change;
}

static void check_regressions(struct comparison *comparison)
{
    struct run *run = comparison->run;
    const struct measure *worst = NULL;
    size_t count = 0;
    array_each (entry, &comparison->measures.all) {
        const struct measure *measure = *entry;
        if (!is_gated(measure) || !paired_is_regression(&measure->paired))
            continue;
        count++;
        worst = !worst || outranks(measure, worst) ? measure : worst;
    }
    if (worst)
        run_problem(run, BLAME_CODE, NULL,
                    "regressions is 'fail', and %zu metric%s worse than at %s: %s, %s %s%s", count,
                    count == 1 ? " is" : "s are", comparison->name, worst->test, worst->metric.name,
                    comparison_percent(run->arena, measure_ratio(worst)), count > 1 ? ", ..." : "");
}

/* A failure to compare is not the code's fault, but must not pass a gate either. */
static void report_gap(struct run *run, bool refuses, struct problem problem)
{
    problem.is_usage_error = problem.blame == BLAME_CODE;
    if (refuses)
        run_add_problem(run, problem);
    else
        run_note(run, "%s%s%s", problem.message, problem.log ? "; see " : "", problem.log ?: "");
}

static void check_old_side(struct comparison *comparison)
{
    struct run *run = comparison->run;
    bool paired = false, measured = false, gated = false, negative = false;
    array_each (measure, &comparison->measures.all) {
        bool is_negative = (*measure)->given_up && !(*measure)->paired.changes.count;
        paired |= measure_is_paired(*measure) && !is_negative;
        negative |= measure_is_paired(*measure) && is_negative;
        measured |= (*measure)->on_new;
        gated |= is_gated(*measure);
    }
    bool asked = !run->cell->settings.given_at[SETTING_AGAINST].line;
    bool alone = !run->options->one_of_several && !run->cell->shard;
    struct problem problem = comparison->old_problem;
    if (problem.message) {
        const struct cell *old = comparison->commit.cell;
        bool is_unbuilt = old && !paired && !old->build && !old->setup.count;
        problem.message = arena_format(run->arena, "%s %s: %s%s",
                                       paired ? "not all was compared with" : "cannot compare with",
                                       comparison->name, problem.message,
                                       is_unbuilt ? "; it has only the files that were committed, "
                                                    "so build the rest in `setup` or in the command"
                                                  : "");
        report_gap(run, !paired && (gated || (asked && (measured || alone))), problem);
    } else if (!paired && cell_result_decide(run->result) == CELL_PASSED) {
        problem.message = arena_format(
            run->arena, "nothing to compare with %s: no test gives a metric%s", comparison->name,
            negative                         ? " of 0 or more on both sides"
            : comparison->measures.all.count ? " on both sides"
                                             : "");
        report_gap(run, (asked && alone) || (negative && gated && !run->cell->shard), problem);
    }
}

/* A failure during the measurements counts, even if the cell's own run then passed. */
static void check_new_side(struct comparison *comparison)
{
    struct run *run = comparison->run;
    const char *error = measures_gated_error(&run->result->tests, run->cell);
    if (error)
        run_problem(run, BLAME_CODE, NULL, "regressions is 'fail', and %s", error);
    struct problem problem = comparison->new_problem;
    if (!problem.message || cell_result_decide(run->result) != CELL_PASSED)
        return;
    problem.message = arena_format(run->arena, "while it was measured, %s", problem.message);
    run_add_problem(run, problem);
}

static void check_rounds(struct comparison *comparison)
{
    struct run *run = comparison->run;
    const struct measures *measures = &comparison->measures;
    size_t unjudged = 0, open = 0;
    bool gated = false;
    const struct measure *suspect = NULL;
    array_each (entry, &measures->all) {
        const struct measure *measure = *entry;
        if (!measure_is_paired(measure) || measure->given_up || measure->paired.settled)
            continue;
        open += measure->paired.finding == PAIRED_UNCLEAR;
        unjudged += isnan(measure->paired.low) != 0;
        gated |= isnan(measure->paired.low) && is_gated(measure);
        if (is_gated(measure) && paired_is_suspect(&measure->paired) &&
            (!suspect || outranks(measure, suspect)))
            suspect = measure;
    }
    const char *budget = duration_text(run->arena, run->cell->settings.budget);
    if (unjudged)
        report_gap(run, gated,
                   (struct problem){.message = arena_format(
                                        run->arena,
                                        "%zu metric%s not judged: that takes %zu rounds, and they "
                                        "did not fit in the budget of %s",
                                        unjudged, unjudged == 1 ? " was" : "s were",
                                        measures->fewest_rounds, budget)});
    if (suspect)
        report_gap(
            run, true,
            (struct problem){.message = arena_format(
                                 run->arena,
                                 "%s, %s looks worse (%s), but the budget of %s ended before "
                                 "that was certain; raise --budget, or choose fewer --tests",
                                 suspect->test, suspect->metric.name,
                                 comparison_percent(run->arena, measure_ratio(suspect)), budget)});
    else if (open && !unjudged)
        run_note(run,
                 "the budget of %s ended before %zu metric%s known to within the threshold; "
                 "a larger --budget, or fewer --tests, narrows the intervals",
                 budget, open, open == 1 ? " was" : "s were");
}

void comparison_conclude(struct comparison *comparison)
{
    list_the_rest(comparison);
    record(comparison);
    if (comparison->run->loop->stop_requests)
        return;
    check_new_side(comparison);
    check_regressions(comparison);
    if (cell_result_decide(comparison->run->result) == CELL_PASSED)
        check_rounds(comparison);
    check_old_side(comparison);
}
