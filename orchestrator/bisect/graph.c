#include "orchestrator/bisect/graph.h"

#include <math.h>

enum {
    MOST_CANDIDATES = 256, /* among more, a neighbour of the best one is as good */
    MOST_PROBES = 8,       /* of one commit */
    MOST_SKIPS = 12,       /* after which a broken stretch is taken to have no gaps */
    USUAL_STRETCH = 6,
    REFINEMENTS = 4,
};
static const double gap_in_a_stretch = 0.05;

const bool *graph_ancestry(struct arena *arena, const struct graph *graph, size_t commit)
{
    bool *ancestry = arena_new_array(arena, bool, graph->count);
    ancestry[commit] = true;
    for (size_t i = commit; i > 0; i--)
        if (ancestry[i])
            array_each (parent, &graph->items[i].parents)
                ancestry[*parent] = true;
    return ancestry;
}

/* For each commit, how far back (-1) or on (1) a skipped one is; 0 if a tested one is nearer. */
static const size_t *distances_to_skips(struct arena *arena, const struct graph *graph, int way)
{
    size_t *distances = arena_new_array(arena, size_t, graph->count);
    for (size_t step = 0, distance = 0; step < graph->count; step++) {
        size_t i = way < 0 ? step : graph->count - 1 - step;
        distances[i] = distance = node_was_tested(&graph->items[i]) ? 0 : distance;
        distance = graph->items[i].skipped ? 1 : distance + (distance > 0);
    }
    return distances;
}

/* What breaks one commit usually lasts for several. */
static double chance_of_a_result(size_t before, size_t after, size_t skips)
{
    double chance = 1;
    if (before)
        chance *= -expm1(-(double)before / USUAL_STRETCH);
    if (after)
        chance *= -expm1(-(double)after / USUAL_STRETCH);
    if (before && after)
        chance *= skips < MOST_SKIPS ? gap_in_a_stretch : 0;
    return chance;
}

struct candidate {
    size_t commit;
    const bool *ancestry;
    double chance_of_a_result;
};
struct candidates ARRAY_OF(struct candidate);

/* A commit that has all of the suspects, or none, says nothing about them. */
static struct candidates find_candidates(struct arena *arena, const struct graph *graph,
                                         const struct indexes *suspects)
{
    size_t first = suspects->items[0], last = suspects->items[suspects->count - 1], skips = 0;
    array_each (suspect, suspects)
        skips += graph->items[*suspect].skipped;
    const size_t *before = distances_to_skips(arena, graph, -1);
    const size_t *after = distances_to_skips(arena, graph, 1);
    struct candidates all = {0}, some = {0};
    for (size_t i = first; i <= last; i++) {
        const struct node *node = &graph->items[i];
        double chance = chance_of_a_result(before[i], after[i], skips);
        if (!node->skipped && node->probes < MOST_PROBES && chance > 0)
            array_push(arena, &all, {i, NULL, chance});
    }
    for (size_t i = 0; i < all.count; i += 1 + all.count / MOST_CANDIDATES) {
        all.items[i].ancestry = graph_ancestry(arena, graph, all.items[i].commit);
        array_push(arena, &some, all.items[i]);
    }
    return some;
}

struct choice {
    const struct indexes *suspects;
    const double *chances;
    struct candidates candidates;
    const struct candidate **slots; /* NULL where none is chosen */
    size_t count;
};

/* Groups the suspects that the chosen commits, but for the slot `without`, cannot tell apart. */
static size_t *group_suspects(struct arena *arena, const struct choice *choice, size_t without,
                              size_t *groups)
{
    size_t *group_of = arena_new_array(arena, size_t, choice->suspects->count);
    *groups = 1;
    for (size_t slot = 0; slot < choice->count; slot++) {
        if (slot == without || !choice->slots[slot])
            continue;
        size_t *renumbered = arena_new_array(arena, size_t, 2 * *groups);
        *groups = 0;
        for (size_t i = 0; i < choice->suspects->count; i++) {
            bool bad = choice->slots[slot]->ancestry[choice->suspects->items[i]];
            size_t *number = &renumbered[2 * group_of[i] + bad];
            *number = *number ?: ++*groups;
            group_of[i] = *number - 1;
        }
    }
    return group_of;
}

/* The entropy of the candidate's result, once it is known which group has the first bad commit. */
static double information(const struct choice *choice, const size_t *group_of, size_t groups,
                          const struct candidate *candidate)
{
    SCOPED_ARENA(scratch);
    double *sides = arena_new_array(&scratch, double, 2 * groups);
    for (size_t i = 0; i < choice->suspects->count; i++) {
        size_t suspect = choice->suspects->items[i];
        sides[2 * group_of[i] + candidate->ancestry[suspect]] += choice->chances[suspect];
    }
    double entropy = 0;
    for (size_t i = 0; i < 2 * groups; i++)
        if (sides[i] > 0)
            entropy += sides[i] * log((sides[i] + sides[i ^ 1]) / sides[i]);
    return entropy * candidate->chance_of_a_result;
}

static void fill_slot(struct choice *choice, size_t slot)
{
    SCOPED_ARENA(scratch);
    size_t groups;
    const size_t *group_of = group_suspects(&scratch, choice, slot, &groups);
    double best = 0;
    choice->slots[slot] = NULL;
    array_each (candidate, &choice->candidates) {
        double gain = information(choice, group_of, groups, candidate);
        if (gain > best) {
            best = gain;
            choice->slots[slot] = candidate;
        }
    }
}

/* One pass gives a half and a quarter where two thirds are wanted, so each is chosen again. */
struct indexes graph_split(struct arena *arena, const struct graph *graph,
                           const struct indexes *suspects, const double *chances, size_t most)
{
    SCOPED_ARENA(scratch);
    struct choice choice = {suspects, chances, find_candidates(&scratch, graph, suspects),
                            arena_new_array(&scratch, const struct candidate *, most), most};
    for (size_t turn = 0; turn < (most > 1 ? REFINEMENTS * most : 1); turn++)
        fill_slot(&choice, turn % most);
    struct indexes commits = {0};
    array_each (candidate, &choice.candidates)
        for (size_t slot = 0; slot < most; slot++)
            if (choice.slots[slot] == candidate)
                array_push(arena, &commits, candidate->commit);
    return commits;
}
