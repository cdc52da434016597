#include "tests/unit.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"
#include "orchestrator/bisect/search.h"

static void add_commit(struct arena *arena, struct graph *graph, size_t parent, size_t other)
{
    struct node node = {0};
    if (graph->count)
        array_push(arena, &node.parents, parent);
    if (other != parent)
        array_push(arena, &node.parents, other);
    array_push(arena, graph, node);
}

static struct search line_of(struct arena *arena, size_t commits, size_t width)
{
    struct search search = {.width = width, .most_attempts = 100};
    for (size_t i = 0; i <= commits; i++)
        add_commit(arena, &search.graph, i - 1, i - 1);
    return search;
}

/* A letter for each commit: good, bad, flaky, skipped, or "." if it has not been tried. */
static const char *next_after(struct arena *arena, const char *marks, size_t width)
{
    static const char *const states[] = {"confirm",    "test",       "found",    "range",
                                         "good fails", "bad passes", "too rare", "end skipped"};
    struct search search = line_of(arena, strlen(marks) - 1, width);
    for (size_t i = 0; marks[i]; i++) {
        struct node *node = &search.graph.items[i];
        node->counts =
            (struct counts){strchr("gf", marks[i]) ? 3 : 0, strchr("bf", marks[i]) ? 3 : 0};
        node->probes = marks[i] != '.';
        node->skipped = marks[i] == 's';
    }
    struct search_step step = search_next(arena, &search);
    SCOPED_BUFFER(text);
    buffer_add_text(&text, states[step.state]);
    bool ended = step.state == SEARCH_FOUND || step.state == SEARCH_RANGE_LEFT;
    array_each (index, ended ? &step.suspects : &step.probes)
        buffer_format(&text, " %zu", *index);
    return buffer_keep(&text, arena);
}

UNIT(each_state_of_knowledge_has_its_next_step)
{
    static const struct {
        const char *marks;
        size_t width;
        const char *next;
    } table[] = {
        {".........", 3, "confirm 0 8"},
        {"g........", 3, "confirm 8"},
        {"g.......g", 3, "confirm 8"},
        {"g.......f", 3, "confirm 0 8"},
        {"b.......b", 3, "good fails"},
        {"s.......b", 3, "end skipped"},
        {"g.......s", 3, "end skipped"},
        {"gb", 3, "found 1"},
        {"g.......b", 1, "test 4"},
        {"g.......b", 3, "test 2 4 6"},
        {"g........b", 2, "test 3 6"},
        {"g.b.....b", 3, "test 1"},
        {"g..gb...b", 3, "found 4"},
        {"g.gssb..b", 3, "range 3 4 5"},
        {"g.ssgb..b", 3, "found 5"},
        {"g.gs.sb.b", 3, "test 4"},
        {"g.......s.......b", 2, "test 3 13"},
        {"gssssss..ssssssb", 3, "range 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15"},
        {"g.b.g...b", 1, "test 6"},
        {"g.b.gb..b", 1, "found 5"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        SCOPED_ARENA(arena);
        const char *next = next_after(&arena, table[i].marks, table[i].width);
        if (!text_equal(next, table[i].next))
            fail_msg("after %s comes '%s', not '%s'", table[i].marks, next, table[i].next);
    }
}

struct world {
    size_t culprit;
    size_t broken_from, broken_to; /* the second is past the stretch */
    double good_rate, bad_rate;
};

struct played {
    struct search_step step;
    int rounds, probes;
};

static void probe(struct search *search, const struct world *world, size_t commit, int attempts)
{
    SCOPED_ARENA(scratch);
    struct node *node = &search->graph.items[commit];
    bool bad = graph_ancestry(&scratch, &search->graph, commit)[world->culprit];
    struct counts counts = {0};
    node->probes++;
    node->skipped = commit >= world->broken_from && commit < world->broken_to;
    while (!node->skipped && counts.passes < attempts && counts.failures < attempts)
        ++*(drand48() < (bad ? world->bad_rate : world->good_rate) ? &counts.failures
                                                                   : &counts.passes);
    node->counts = counts_sum(node->counts, counts);
}

static struct played play(struct arena *arena, struct search search, struct world world)
{
    struct played played = {0};
    while ((played.step = search_next(arena, &search)).probes.count) {
        assert_true(played.step.state == SEARCH_CONFIRMING ||
                    played.step.probes.count <= search.width);
        played.rounds += played.step.state == SEARCH_NARROWING;
        played.probes += (int)played.step.probes.count;
        array_each (commit, &played.step.probes)
            probe(&search, &world, *commit, played.step.attempts);
    }
    return played;
}

static bool has_found(const struct played *played, size_t culprit)
{
    return played->step.state == SEARCH_FOUND && played->step.suspects.items[0] == culprit;
}

UNIT(any_of_64_commits_takes_the_fewest_rounds_there_are)
{
    static const int fewest[] = {[1] = 6, [2] = 4, [3] = 3, [7] = 2};
    for (size_t width = 1; width < COUNT_OF(fewest); width++) {
        for (size_t culprit = 1; fewest[width] && culprit <= 64; culprit++) {
            SCOPED_ARENA(arena);
            struct played played =
                play(&arena, line_of(&arena, 64, width), (struct world){culprit, .bad_rate = 1});
            assert_true(has_found(&played, culprit));
            assert_in_range(played.rounds, 1, fewest[width]);
        }
    }
}

UNIT(a_broken_stretch_seldom_costs_more_than_a_round)
{
    int cases = 0, slow = 0;
    for (size_t from = 1; from + 8 < 64; from += 5) {
        for (size_t culprit = 1; culprit <= 64; culprit++) {
            SCOPED_ARENA(arena);
            struct played played = play(&arena, line_of(&arena, 64, 3),
                                        (struct world){culprit, from, from + 8, .bad_rate = 1});
            if (culprit >= from && culprit <= from + 8) {
                assert_int_equal(played.step.state, SEARCH_RANGE_LEFT);
                assert_int_equal(played.step.suspects.count, 9);
                assert_int_equal(played.step.suspects.items[0], from);
                continue;
            }
            assert_true(has_found(&played, culprit));
            cases++;
            slow += played.rounds > 4;
        }
    }
    assert_in_range(slow, 0, cases / 50);
}

UNIT(a_long_stretch_is_not_tried_commit_by_commit)
{
    SCOPED_ARENA(arena);
    struct played played =
        play(&arena, line_of(&arena, 1000, 3), (struct world){500, 300, 700, .bad_rate = 1});
    assert_int_equal(played.step.state, SEARCH_RANGE_LEFT);
    assert_int_equal(played.step.suspects.items[0], 300);
    assert_int_equal(played.step.suspects.count, 401);
    assert_in_range(played.probes, 1, 40);
}

/* Branches start anywhere, and each is merged in the end. */
static struct search tangle_of(struct arena *arena, size_t commits)
{
    struct search search = line_of(arena, 0, 1 + (size_t)lrand48() % 4);
    size_t tips[4] = {0};
    for (size_t i = 1; i <= commits; i++) {
        size_t *tip = &tips[lrand48() % 4];
        add_commit(arena, &search.graph, *tip, lrand48() % 4 ? *tip : tips[lrand48() % 4]);
        *tip = i;
    }
    for (size_t i = 0; i < COUNT_OF(tips); i++)
        add_commit(arena, &search.graph, search.graph.count - 1, tips[i]);
    return search;
}

UNIT(merges_and_skips_never_lose_the_culprit)
{
    srand48(1);
    for (int i = 0; i < 300; i++) {
        SCOPED_ARENA(arena);
        struct search search = tangle_of(&arena, 60);
        size_t culprit = 1 + (size_t)lrand48() % 64, from = 1 + (size_t)lrand48() % 55;
        search.attempts = i % 3 == 0;
        struct played played = play(
            &arena, search, (struct world){culprit, from, from + (i % 2 ? 6 : 0), .bad_rate = 1});
        bool among = false;
        array_each (suspect, &played.step.suspects)
            among |= *suspect == culprit;
        assert_true(among);
        assert_true(has_found(&played, culprit) ||
                    (i % 2 && played.step.state == SEARCH_RANGE_LEFT));
    }
}

UNIT(a_flaky_test_is_repeated_until_the_answer_is_right)
{
    static const double rates[][2] = {{0, 0.9}, {0, 0.5}, {0, 0.1}, {0.05, 1}, {0.05, 0.5}};
    srand48(2);
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        int right = 0;
        for (int trial = 0; trial < 50; trial++) {
            SCOPED_ARENA(arena);
            size_t culprit = 1 + (size_t)lrand48() % 64;
            struct played played = play(&arena, line_of(&arena, 64, trial % 2 ? 1 : 3),
                                        (struct world){culprit, 0, 0, rates[i][0], rates[i][1]});
            right += has_found(&played, culprit);
        }
        assert_in_range(right, 48, 50);
    }
}

UNIT(a_test_that_is_as_flaky_everywhere_blames_no_commit)
{
    int blamed = 0;
    srand48(3);
    for (int trial = 0; trial < 100; trial++) {
        SCOPED_ARENA(arena);
        struct played played =
            play(&arena, line_of(&arena, 64, 3), (struct world){1, 0, 0, 0.2, 0.2});
        blamed += played.step.state != SEARCH_GOOD_FAILS;
    }
    assert_in_range(blamed, 0, 3);
}

UNIT(a_rarer_failure_gets_more_attempts)
{
    struct counts good = {.passes = 200};
    assert_int_equal(rates_attempts_needed(good, (struct counts){0, 200}, 0.01, 100), 1);
    assert_int_equal(rates_attempts_needed(good, (struct counts){100, 100}, 0.01, 100), 8);
    assert_in_range(rates_attempts_needed(good, (struct counts){170, 30}, 0.01, 100), 29, 37);
    assert_int_equal(rates_attempts_needed(good, (struct counts){199, 1}, 0.01, 100), 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_state_of_knowledge_has_its_next_step),
        cmocka_unit_test(any_of_64_commits_takes_the_fewest_rounds_there_are),
        cmocka_unit_test(a_broken_stretch_seldom_costs_more_than_a_round),
        cmocka_unit_test(a_long_stretch_is_not_tried_commit_by_commit),
        cmocka_unit_test(merges_and_skips_never_lose_the_culprit),
        cmocka_unit_test(a_flaky_test_is_repeated_until_the_answer_is_right),
        cmocka_unit_test(a_test_that_is_as_flaky_everywhere_blames_no_commit),
        cmocka_unit_test(a_rarer_failure_gets_more_attempts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
