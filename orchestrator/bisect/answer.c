#include "orchestrator/bisect/answer.h"

#include "orchestrator/bisect/display.h"

enum { MOST_NAMED = 20 };

static const char *const state_names[] = {
    [SEARCH_CONFIRMING] = "stopped",    [SEARCH_NARROWING] = "stopped",
    [SEARCH_FOUND] = "found",           [SEARCH_RANGE_LEFT] = "range-left",
    [SEARCH_GOOD_FAILS] = "good-fails", [SEARCH_BAD_PASSES] = "bad-passes",
    [SEARCH_TOO_RARE] = "too-rare",     [SEARCH_END_SKIPPED] = "end-skipped",
};

/* The tests that fail at the bad end, and not yet at the first bad commit. */
static struct strings later_failures(const struct bisection *bisection)
{
    struct strings ids = {0};
    const struct probe *probe = bisection_summarize(bisection, bisection->suspects.items->id).last;
    array_each (wanted, &bisection->symptom.tests) {
        const struct probe_test *test = probe ? probe_find_test(probe, wanted->id) : NULL;
        if (test && !test->counts.failures)
            array_push(bisection->arena, &ids, test->id);
    }
    return ids;
}

static void print_tests(const struct bisection *bisection, const char *label,
                        const struct strings *ids)
{
    if (ids->count)
        SAY(bisection, STYLE_YELLOW, "%s: %s%s\n", label, ids->items[0],
            ids->count > 1 ? arena_format(bisection->arena, " and %zu more", ids->count - 1) : "");
}

static bool has_ever_passed(const struct bisection *bisection, const char *id)
{
    array_each (probe, &bisection->progress->probes) {
        const struct probe_test *test = probe_find_test(*probe, id);
        if (test && test->counts.passes)
            return true;
    }
    return false;
}

/* Why the first bad commit may not have the bug that the bad end shows. */
static void print_doubt(const struct bisection *bisection, const struct probe *probe)
{
    const char *doubt = NULL;
    array_each (wanted, &bisection->symptom.tests) {
        const struct probe_test *test = probe ? probe_find_test(probe, wanted->id) : NULL;
        if (!test || !test->counts.failures)
            continue;
        if (wanted->may_be_absent && !test->unstarted && !has_ever_passed(bisection, test->id))
            doubt =
                arena_format(bisection->arena, "%s is new here, so the bug may be older", test->id);
        else if (!symptom_messages_match(test->message, wanted->message))
            doubt =
                arena_format(bisection->arena,
                             "The bad end fails differently, so it may have a later bug: %.300s",
                             wanted->message ?: "failed");
        else
            return;
    }
    if (doubt)
        SAY(bisection, STYLE_YELLOW, "%s\n", doubt);
}

static void print_found(const struct bisection *bisection)
{
    const struct commit *commit = bisection->suspects.items;
    struct commit_summary summary = bisection_summarize(bisection, commit->id);
    struct strings later = later_failures(bisection);
    SAY(bisection, STYLE_BOLD, "The first bad commit is %s\n", commit->id);
    SAY(bisection, STYLE_PLAIN, "  %s (%s)\n", commit->subject, commit->author);
    display_evidence(bisection, &summary);
    print_doubt(bisection, summary.last);
    print_tests(bisection, "Passing here, and failing at the bad end", &later);
}

static void print_range(const struct bisection *bisection)
{
    size_t count = bisection->suspects.count;
    SAY(bisection, STYLE_BOLD, "The first bad commit is one of these %zu:\n", count);
    for (size_t i = 0; i < count; i++) {
        const char *id = bisection->suspects.items[i].id;
        struct commit_summary summary = bisection_summarize(bisection, id);
        if (count > MOST_NAMED && i == MOST_NAMED / 2) {
            SAY(bisection, STYLE_DIM, "  and %zu more\n", count - MOST_NAMED);
            i = count - MOST_NAMED / 2 - 1;
        } else if (summary.probes) {
            display_verdict(bisection, id, &summary.verdict);
        } else {
            SAY(bisection, STYLE_PLAIN, "  %-8s%s\n", "untried", display_title(bisection, id));
        }
    }
}

static void print_since(const struct bisection *bisection, const struct known_pass *since)
{
    if (!since->run)
        return;
    SAY(bisection, STYLE_PLAIN, "It passed in %s. %s\n", since->run,
        since->differences.count ? "Changed since:"
                                 : "No version that gridci records has changed since");
    array_each (difference, &since->differences)
        SAY(bisection, STYLE_PLAIN, "  %.100s: %.100s -> %.100s\n", difference->name,
            difference->from, difference->to);
}

static void print_good_fails(const struct bisection *bisection, const struct known_pass *since)
{
    const char *id = bisection->question->good;
    struct commit_summary good = bisection_summarize(bisection, id);
    struct counts counts = good.verdict.counts;
    SAY(bisection, STYLE_BOLD,
        "The good end %.7s fails too%s%s, so the code since then is not the cause\n", id,
        counts.passes ? ", in " : "", counts.passes ? display_rate(bisection->arena, counts) : "");
    display_evidence(bisection, &good);
    if (!since->run)
        SAY(bisection, STYLE_PLAIN,
            "The history has no run in which it passed. If it never did, try an earlier --good\n");
}

static void print_bad_passes(const struct bisection *bisection)
{
    const char *id = bisection->question->bad;
    struct commit_summary bad = bisection_summarize(bisection, id);
    if (bisection->question->metric) {
        SAY(bisection, STYLE_BOLD,
            "The bad end %.7s was not found worse, so there is nothing to bisect\n", id);
        display_evidence(bisection, &bad);
        return;
    }
    SAY(bisection, STYLE_BOLD, "The bad end %.7s failed %s, so there is %s to bisect\n", id,
        display_rate(bisection->arena, bad.verdict.counts),
        bad.verdict.counts.failures ? "too little" : "nothing");
    SAY(bisection, STYLE_PLAIN,
        "For a rare failure give --repeat N; for one that a seed decides, its --seed\n");
}

static void print_end_skipped(const struct bisection *bisection)
{
    const struct question *question = bisection->question;
    struct commit_summary bad = bisection_summarize(bisection, question->bad);
    struct commit_summary good = bisection_summarize(bisection, question->good);
    bool has_good = counts_total(good.verdict.counts);
    if (question->metric)
        SAY(bisection, STYLE_BOLD, "The two ends cannot be compared\n");
    else if (!has_good && !counts_total(bad.verdict.counts))
        SAY(bisection, STYLE_BOLD, "Neither end can be tested\n");
    else
        SAY(bisection, STYLE_BOLD, "The %s end %.7s cannot be tested\n", has_good ? "bad" : "good",
            has_good ? question->bad : question->good);
    display_evidence(bisection, has_good ? &bad : &good);
    if (has_good && question->tests.count && !question->metric)
        SAY(bisection, STYLE_PLAIN, "To find the commit that did this, leave out --tests\n");
}

void answer_print(const struct bisection *bisection, const struct known_pass *since)
{
    SAY(bisection, STYLE_PLAIN, "\n");
    switch (bisection->state) {
    case SEARCH_FOUND:
        print_found(bisection);
        break;
    case SEARCH_RANGE_LEFT:
        print_range(bisection);
        break;
    case SEARCH_GOOD_FAILS:
        print_good_fails(bisection, since);
        break;
    case SEARCH_END_SKIPPED:
        print_end_skipped(bisection);
        break;
    default:
        print_bad_passes(bisection);
    }
    print_since(bisection, since);
    if (bisection->merge)
        SAY(bisection, STYLE_PLAIN, "Merged by %s\n",
            display_title(bisection, bisection->merge->id));
    print_tests(bisection, "Left out, as failing at both ends", &bisection->symptom.old_failures);
}

static struct value *probes_to_value(const struct bisection *bisection)
{
    struct arena *arena = bisection->arena;
    struct value *list = value_list(arena);
    array_each (each, &bisection->progress->probes) {
        const struct probe *probe = *each;
        if (probe->state == PROBE_PENDING)
            continue;
        struct commit_verdict verdict = symptom_read(arena, &bisection->symptom, probe);
        struct value *map = value_map(arena);
        value_put_text(arena, map, "commit", probe->commit);
        value_put_number(arena, map, "round", probe->round);
        value_put_text(arena, map, "result",
                       probe->state == PROBE_FAULTED ? "machine" : verdict_name(verdict.counts));
        value_put_number(arena, map, "passes", verdict.counts.passes);
        value_put_number(arena, map, "failures", verdict.counts.failures);
        value_put_text(arena, map, "reason", verdict.reason);
        value_put_text(arena, map, "runner", probe->runner);
        value_put_text(arena, map, "results", probe->results);
        value_append(arena, list, map);
    }
    return list;
}

struct value *answer_to_value(const struct bisection *bisection, const struct known_pass *since)
{
    struct arena *arena = bisection->arena;
    const struct question *question = bisection->question;
    enum search_state state = bisection->state;
    struct value *map = value_map(arena), *range = value_list(arena);
    array_each (commit, &bisection->suspects)
        if (state != SEARCH_GOOD_FAILS && state != SEARCH_BAD_PASSES)
            value_append(arena, range, commit_to_value(arena, commit));
    value_put_number(arena, map, "format", 1);
    value_put_text(arena, map, "outcome", state_names[state]);
    value_put_text(arena, map, "good", question->good);
    value_put_text(arena, map, "bad", question->bad);
    value_put_text(arena, map, "cell", question->cell);
    value_put(arena, map, "first-bad",
              value_string(arena, state == SEARCH_FOUND ? bisection->suspects.items->id : NULL));
    value_put(arena, map, "range", range);
    value_put_text(arena, map, "merged-by", bisection->merge ? bisection->merge->id : NULL);
    if (since->run)
        value_put(arena, map, "differences", differences_to_value(arena, &since->differences));
    value_put_number(arena, map, "rounds", bisection_rounds(bisection));
    value_put(arena, map, "probes", probes_to_value(bisection));
    return map;
}
