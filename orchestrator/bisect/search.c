#include "orchestrator/bisect/search.h"

#include <math.h>
#include <stdlib.h>

enum {
    FIRST_ATTEMPTS = 3,
    GROWTH = 4,            /* of the attempts at the ends, from one probe to the next */
    PROBES_TO_FAIL = 3,    /* in which the bad end must have failed */
    PROBES_TO_CONFIRM = 6, /* in which it must have failed more often than the good one */
};
static const double certainty = 0.99, doubt_about_ends = 0.02, risk_of_a_probe = 0.002;

static bool is_flaky(const struct graph *graph)
{
    array_each (node, graph)
        if (node->counts.passes && node->counts.failures)
            return true;
    return false;
}

static bool trusts_each_result(const struct search *search)
{
    return search->attempts == 1 && !is_flaky(&search->graph);
}

static enum search_state judge_ends(const struct search *search)
{
    const struct node *good = search->graph.items, *bad = good + search->graph.count - 1;
    if (good->skipped || bad->skipped)
        return SEARCH_END_SKIPPED;
    if (!node_was_tested(good) || !node_was_tested(bad))
        return SEARCH_CONFIRMING;
    if (!good->counts.passes && bad->counts.failures)
        return SEARCH_GOOD_FAILS;
    if (!bad->counts.failures && (search->attempts || bad->probes >= PROBES_TO_FAIL))
        return SEARCH_BAD_PASSES;
    if (!good->counts.failures && !bad->counts.passes && search->attempts == 1)
        return SEARCH_NARROWING;
    if (rates_chance_of_no_change(good->counts, bad->counts) < doubt_about_ends)
        return SEARCH_NARROWING;
    if (bad->probes < PROBES_TO_CONFIRM)
        return SEARCH_CONFIRMING;
    return good->counts.failures ? SEARCH_GOOD_FAILS : SEARCH_TOO_RARE;
}

static void plan_ends(struct arena *arena, const struct search *search, struct search_step *step)
{
    size_t last = search->graph.count - 1;
    const struct node *good = search->graph.items, *bad = good + last;
    bool again = node_was_tested(good) && node_was_tested(bad);
    /* Until the bad end has failed, more of the good one would be of no use. */
    if (again ? bad->counts.failures : !node_was_tested(good))
        array_push(arena, &step->probes, 0);
    if (again || !node_was_tested(bad))
        array_push(arena, &step->probes, last);
    double wanted = FIRST_ATTEMPTS * pow(GROWTH, again ? bad->probes : 0);
    step->attempts = search->attempts ?: (int)fmin(wanted, search->most_attempts);
}

/*
 * A test that is not flaky may still have been broken twice. The answer is then the first failure
 * that was not fixed, and failures that do not descend from it are left out.
 */
static void leave_out_other_breakages(struct arena *arena, struct graph *graph)
{
    bool *fixed = arena_new_array(arena, bool, graph->count);
    for (size_t i = graph->count; i-- > 0;)
        if (fixed[i] || graph->items[i].counts.passes)
            array_each (parent, &graph->items[i].parents)
                fixed[*parent] = true;
    size_t first = 0;
    while (first + 1 < graph->count && (fixed[first] || !graph->items[first].counts.failures))
        first++;
    for (size_t i = 0; i < graph->count; i++)
        if (graph->items[i].counts.failures && !graph_ancestry(arena, graph, i)[first])
            graph->items[i].counts.failures = 0;
}

/* If some commit is the first bad one, the attempts at those that have it, and at the others. */
struct sides {
    struct counts good, bad;
};

static struct sides *take_sides(struct arena *arena, const struct search *search)
{
    struct graph graph = {0};
    array_each (node, &search->graph)
        array_push(arena, &graph, *node);
    if (!is_flaky(&graph))
        leave_out_other_breakages(arena, &graph);
    struct sides *sides = arena_new_array(arena, struct sides, graph.count);
    for (size_t tested = 0; tested < graph.count; tested++) {
        if (!node_was_tested(&graph.items[tested]))
            continue;
        const bool *ancestry = graph_ancestry(arena, &graph, tested);
        for (size_t i = 1; i < graph.count; i++) {
            struct counts *side = ancestry[i] ? &sides[i].bad : &sides[i].good;
            *side = counts_sum(*side, graph.items[tested].counts);
        }
    }
    return sides;
}

/* Each commit's chance of being the first bad one. */
static double *weigh(struct arena *arena, const struct search *search, const struct sides *sides)
{
    size_t count = search->graph.count;
    bool trusting = trusts_each_result(search);
    double *chances = arena_new_array(arena, double, count);
    double highest = -INFINITY, sum = 0;
    for (size_t i = 1; i < count; i++) {
        if (trusting)
            chances[i] = sides[i].good.failures || sides[i].bad.passes ? -INFINITY : 0;
        else if (i > 1 && memcmp(&sides[i], &sides[i - 1], sizeof *sides) == 0)
            chances[i] = chances[i - 1];
        else
            chances[i] = rates_likelihood(sides[i].good, sides[i].bad);
        highest = fmax(highest, chances[i]);
    }
    for (size_t i = 1; i < count; i++)
        sum += chances[i] = exp(chances[i] - highest);
    for (size_t i = 1; i < count; i++)
        chances[i] /= sum;
    return chances;
}

static int highest_first(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left < right) - (left > right);
}

static struct indexes most_likely(struct arena *arena, const double *chances, size_t count)
{
    SCOPED_ARENA(scratch);
    double *sorted =
        memcpy(arena_new_array(&scratch, double, count), chances, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, highest_first);
    size_t taken = 0;
    double sum = sorted[0];
    while (sum < certainty)
        sum += sorted[++taken];
    struct indexes suspects = {0};
    for (size_t i = 1; i < count; i++)
        if (chances[i] >= sorted[taken])
            array_push(arena, &suspects, i);
    return suspects;
}

/* A flaky commit is only good or bad beside the ends, so their rates must be known as well. */
static void probe_a_thin_end(struct arena *arena, const struct search *search,
                             const struct sides *sides, struct search_step *step)
{
    bool good_is_thinner = counts_total(sides->good) < counts_total(sides->bad);
    size_t end = good_is_thinner ? 0 : search->graph.count - 1;
    if (counts_total(good_is_thinner ? sides->good : sides->bad) >= step->attempts ||
        search->graph.items[end].probes >= PROBES_TO_CONFIRM)
        return;
    step->probes.count -= step->probes.count == search->width;
    array_push(arena, &step->probes, end);
}

/* Among many commits, chance alone makes a flaky test seem to change at one of them. */
static bool is_only_chance(const struct sides *sides, double chance_of_commit, size_t commits)
{
    double alike = rates_chance_of_no_change(sides->good, sides->bad);
    return sides->good.failures && alike * chance_of_commit * (double)commits > doubt_about_ends;
}

static void narrow(struct arena *arena, const struct search *search, struct search_step *step)
{
    SCOPED_ARENA(scratch);
    const struct graph *graph = &search->graph;
    const struct sides *sides = take_sides(&scratch, search);
    const double *chances = weigh(&scratch, search, sides);
    size_t best = 1;
    for (size_t i = 1; i < graph->count; i++)
        best = chances[i] > chances[best] ? i : best;

    step->suspects = most_likely(arena, chances, graph->count);
    step->probes = graph_split(arena, graph, &step->suspects, chances, search->width);
    step->attempts = search->attempts
                         ?: rates_attempts_needed(sides[best].good, sides[best].bad,
                                                  risk_of_a_probe, search->most_attempts);
    if (step->probes.count && is_flaky(graph))
        probe_a_thin_end(arena, search, &sides[best], step);
    else if (!step->probes.count && is_only_chance(&sides[best], chances[best], graph->count))
        step->state = SEARCH_GOOD_FAILS;
    else if (!step->probes.count)
        step->state = step->suspects.count == 1 ? SEARCH_FOUND : SEARCH_RANGE_LEFT;
}

struct search_step search_next(struct arena *arena, const struct search *search)
{
    struct search_step step = {judge_ends(search)};
    if (step.state == SEARCH_NARROWING) {
        narrow(arena, search, &step);
        return step;
    }
    if (step.state == SEARCH_CONFIRMING)
        plan_ends(arena, search, &step);
    for (size_t i = 1; i < search->graph.count; i++)
        array_push(arena, &step.suspects, i);
    return step;
}
