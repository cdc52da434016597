#include "orchestrator/bisect/bisect.h"

#include <math.h>
#include <sys/param.h>

#include "base/os.h"
#include "base/text.h"
#include "orchestrator/bisect/display.h"

enum {
    MOST_FAULTS_IN_A_ROW = 3, /* one commit may break any machine; more suggest a broken fleet */
    FEWEST_ATTEMPTS = 3,
    MOST_ATTEMPTS = 100,
    SECONDS_FOR_ATTEMPTS = 15 * 60,
};

struct commit_summary bisection_summarize(const struct bisection *bisection, const char *commit)
{
    struct commit_summary summary = {0};
    /* The other commits are measured beside it. */
    if (bisection->question->metric && text_equal(commit, bisection->question->good))
        summary.verdict.counts.passes = 1;
    array_each (each, &bisection->progress->probes) {
        const struct probe *probe = *each;
        if (probe->state == PROBE_PENDING || !text_equal(probe->commit, commit))
            continue;
        struct commit_verdict verdict = symptom_read(bisection->arena, &bisection->symptom, probe);
        struct commit_verdict *sum = &summary.verdict;
        if (verdict.counts.failures || !counts_total(sum->counts)) {
            sum->reason = verdict.reason;
            summary.last = probe;
        }
        sum->counts = counts_sum(sum->counts, verdict.counts);
        summary.probes++;
    }
    return summary;
}

int bisection_rounds(const struct bisection *bisection)
{
    int rounds = 0;
    array_each (probe, &bisection->progress->probes)
        rounds = MAX(rounds, (*probe)->round);
    return rounds;
}

static void find_symptom(struct bisection *bisection)
{
    bisection->symptom =
        symptom_find(bisection->arena, bisection->question, &bisection->progress->probes);
}

static struct search_step next_step(struct bisection *bisection, const struct range *range)
{
    SCOPED_ARENA(scratch);
    double seconds = 0;
    array_each (probe, &bisection->progress->probes)
        seconds = fmax(seconds, (*probe)->seconds);
    find_symptom(bisection);
    struct search search = {
        .width = bisection->prober->width,
        .attempts = bisection->symptom.whole_cell || bisection->symptom.slowdown
                        ? 1
                        : bisection->question->attempts,
        .most_attempts =
            (int)fmax(FEWEST_ATTEMPTS, fmin(SECONDS_FOR_ATTEMPTS / seconds, MOST_ATTEMPTS)),
    };
    for (size_t i = 0; i < range->graph.count; i++) {
        struct commit_summary summary = bisection_summarize(bisection, range->commits.items[i].id);
        struct counts counts = summary.verdict.counts;
        array_push(&scratch, &search.graph,
                   {range->graph.items[i].parents, counts, summary.probes,
                    .skipped = summary.probes && !counts_total(counts)});
    }
    return search_next(bisection->arena, &search);
}

static bool check_faults(struct bisection *bisection, const struct probe *probe,
                         struct error *error)
{
    bisection->faults_in_a_row = probe->state == PROBE_FAULTED ? bisection->faults_in_a_row + 1 : 0;
    return bisection->faults_in_a_row < (probe->round ? MOST_FAULTS_IN_A_ROW : 1) ||
           error_set(error, STATUS_MACHINE, "the machine failed at %.7s%s: %s", probe->commit,
                     probe->round ? ", as at the commits before it" : "", probe->problem);
}

/* What an end's result means depends on the other's, so those are told together. */
static bool run_pending(struct bisection *bisection, struct error *error)
{
    struct prober *prober = bisection->prober;
    struct progress *progress = bisection->progress;
    struct probes pending = {0};
    array_each (probe, &progress->probes)
        if ((*probe)->state == PROBE_PENDING)
            array_push(bisection->arena, &pending, *probe);

    for (size_t started = 0, ended = 0; ended < pending.count; ended++) {
        for (; started < pending.count && started < ended + prober->width; started++)
            if (!prober->start(prober, pending.items[started],
                               progress_folder_of(progress, pending.items[started]), error))
                return false;
        const struct probe *probe = prober->wait(prober, error);
        if (!probe || !progress_save(progress, error) || !check_faults(bisection, probe, error))
            return false;
        if (probe->round)
            display_probe(bisection, probe);
    }
    find_symptom(bisection);
    array_each (probe, &pending)
        if (!(*probe)->round)
            display_probe(bisection, *probe);
    return true;
}

static bool plan_round(struct bisection *bisection, const struct range *range,
                       const struct search_step *step, struct error *error)
{
    int round = step->state == SEARCH_NARROWING ? bisection_rounds(bisection) + 1 : 0;
    const struct probes *earlier = &bisection->progress->probes;
    int seed = earlier->count ? earlier->items[0]->seed : (int)(os_random() % LARGEST_SEED) + 1;
    display_round(bisection, round, step);
    array_each (index, &step->probes) {
        struct probe *probe = arena_new(bisection->arena, struct probe);
        *probe = (struct probe){range->commits.items[*index].id, round, step->attempts, seed};
        if (bisection->symptom.slowdown)
            slowdown_aim(bisection->symptom.slowdown, probe);
        array_push(bisection->arena, &bisection->progress->probes, probe);
    }
    return progress_save(bisection->progress, error);
}

static void take_step(struct bisection *bisection, const struct range *range,
                      const struct search_step *step)
{
    bisection->state = step->state;
    bisection->suspects = (struct commits){0};
    array_each (index, &step->suspects)
        array_push(bisection->arena, &bisection->suspects, range->commits.items[*index]);
}

static bool has_pending(const struct progress *progress)
{
    array_each (probe, &progress->probes)
        if ((*probe)->state == PROBE_PENDING)
            return true;
    return false;
}

static bool search_range(struct bisection *bisection, const struct range *range,
                         struct search_step *step, struct error *error)
{
    for (;;) {
        *step = next_step(bisection, range);
        take_step(bisection, range, step);
        if (!has_pending(bisection->progress) && !step->probes.count)
            return true;
        if ((!has_pending(bisection->progress) && !plan_round(bisection, range, step, error)) ||
            !run_pending(bisection, error))
            return false;
    }
}

/* Puts the commits that a suspect has merged from an older branch among the suspects. */
static bool suspect_branch(struct bisection *bisection, const struct commit *parent,
                           const char *tip, struct error *error)
{
    struct commits branch = {0}, all = {0};
    size_t total;
    if (!checkout_log(bisection->checkout, parent->id, tip, SIZE_MAX, &branch, &total, error))
        return false;
    for (size_t i = branch.count; i-- > 0;) {
        bool known = false;
        array_each (suspect, &bisection->suspects)
            known |= text_equal(suspect->id, branch.items[i].id);
        if (!known)
            array_push(bisection->arena, &all, branch.items[i]);
    }
    array_each (suspect, &bisection->suspects)
        array_push(bisection->arena, &all, *suspect);
    bisection->suspects = all;
    bisection->state = all.count > 1 ? SEARCH_RANGE_LEFT : bisection->state;
    return true;
}

/*
 * The merge is the answer unless the branch itself goes from good to bad. Sets `found` if it does;
 * otherwise the suspects are left as they were, or joined by a branch that cannot be tested.
 */
static bool search_branch(struct bisection *bisection, const struct commit *merge,
                          const struct commit *parent, const char *tip, bool *found,
                          struct error *error)
{
    struct range *branch = arena_new(bisection->arena, struct range);
    enum search_state state = bisection->state;
    struct commits suspects = bisection->suspects;
    if (!range_load(bisection->checkout, parent->id, tip, branch, error))
        return suspect_branch(bisection, parent, tip, error); /* a history of its own */
    if (branch->commits.count < 2)
        return true;
    display_branch(bisection, merge, branch);
    if (!bisect(bisection, branch, error))
        return false;
    *found = bisection->state == SEARCH_FOUND || bisection->state == SEARCH_RANGE_LEFT;
    if (*found) {
        bisection->merge = merge;
        return true;
    }
    bool untestable = bisection->state == SEARCH_END_SKIPPED &&
                      !bisection_summarize(bisection, tip).verdict.counts.passes;
    bisection->state = state;
    bisection->suspects = suspects;
    return !untestable || suspect_branch(bisection, parent, tip, error);
}

bool bisect(struct bisection *bisection, const struct range *range, struct error *error)
{
    struct search_step step;
    bool found = false;
    if (!search_range(bisection, range, &step, error))
        return false;
    if (step.state != SEARCH_FOUND && step.state != SEARCH_RANGE_LEFT)
        return true;
    array_each (index, &step.suspects) {
        const struct commit *merge = &range->commits.items[*index];
        const struct commit *parent =
            &range->commits.items[range->graph.items[*index].parents.items[0]];
        struct strings tips = range_older_branches(bisection->arena, range, *index);
        array_each (tip, &tips)
            if (!found && !(step.state == SEARCH_FOUND
                                ? search_branch(bisection, merge, parent, *tip, &found, error)
                                : suspect_branch(bisection, parent, *tip, error)))
                return false;
    }
    return true;
}
