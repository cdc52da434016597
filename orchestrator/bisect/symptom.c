#include "orchestrator/bisect/symptom.h"

#include "base/glob.h"
#include "base/text.h"

static bool is_of(const struct probe *probe, const char *commit)
{
    return probe->state == PROBE_ENDED && text_equal(probe->commit, commit);
}

/* Over all probes of that commit. */
static struct probe_test sum_at(const struct probes *probes, const char *commit, const char *id)
{
    struct probe_test sum = {id};
    array_each (probe, probes) {
        const struct probe_test *test = is_of(*probe, commit) ? probe_find_test(*probe, id) : NULL;
        sum.counts = test ? counts_sum(sum.counts, test->counts) : sum.counts;
        sum.unstarted |= test && test->unstarted;
        sum.message = test && test->message ? test->message : sum.message;
    }
    return sum;
}

static bool has_problem(const struct probes *probes, const char *commit)
{
    array_each (probe, probes)
        if (is_of(*probe, commit) && (*probe)->problem)
            return true;
    return false;
}

static struct strings failures_at(struct arena *arena, const struct probes *probes,
                                  const char *commit)
{
    struct strings ids = {0};
    array_each (probe, probes) {
        bool is_first = !ids.count;
        array_each (test, &(*probe)->tests)
            if (test->counts.failures && is_of(*probe, commit) &&
                (is_first || text_index(test->id, ids.items) < 0))
                array_push(arena, &ids, test->id);
    }
    return ids;
}

/* A test that plainly broke says more than one that is flaky, and that more than an old failure. */
struct symptom symptom_find(struct arena *arena, const struct question *question,
                            const struct probes *probes)
{
    if (question->metric)
        return (struct symptom){.slowdown = slowdown_find(arena, question, probes)};
    struct symptom_tests plain = {0}, flaky = {0}, old = {0};
    struct strings ids = failures_at(arena, probes, question->bad);
    array_each (id, &ids) {
        struct probe_test good = sum_at(probes, question->good, *id);
        struct probe_test bad = sum_at(probes, question->bad, *id);
        array_push(
            arena,
            good.counts.failures && !good.counts.passes ? &old
            : good.counts.failures || bad.counts.passes ? &flaky
                                                        : &plain,
            {*id, bad.message, bad.unstarted && !good.unstarted, !counts_total(good.counts)});
    }
    struct symptom symptom = {question, probes, plain.count ? plain : flaky};
    symptom.whole_cell = !plain.count && !question->tests.count &&
                         has_problem(probes, question->bad) && !has_problem(probes, question->good);
    if (!symptom.tests.count && !symptom.whole_cell)
        return (struct symptom){question, probes, old};
    array_each (test, &old)
        if (!question->tests.count || glob_match_any(&question->tests, test->id))
            array_push(arena, &symptom.old_failures, test->id);
    return symptom;
}

/* What cannot be repeated within a probe, such as a build, is taken not to be flaky. */
static struct commit_verdict failed_for_good(const struct probe *probe, const char *reason)
{
    return (struct commit_verdict){{.failures = probe->attempts}, reason};
}

/* None if no test has passed: then nothing says that the commit is in working order. */
static struct commit_verdict read_without_test(struct arena *arena, const struct probe *probe)
{
    array_each (test, &probe->tests)
        if (test->counts.passes)
            return (struct commit_verdict){{.passes = probe->attempts}};
    return (struct commit_verdict){.reason = probe->problem
                                                 ?: probe->tests.count
                                                    ? probe_test_failure(arena, probe->tests.items)
                                                    : "no test ran"};
}

static const char *explain_absence(struct arena *arena, const struct probe *probe, const char *id)
{
    array_each (test, &probe->tests)
        if (test->unstarted)
            return probe_test_failure(arena, test);
    return probe->problem ?: arena_format(arena, "%s did not run", id);
}

/* A test that is absent here because its file does not load is not one that is yet to be written.
 */
static bool could_hide_a_test(const struct probe *probe, const char *id)
{
    array_each (test, &probe->tests)
        if (test->unstarted && text_starts_with(id, test->id))
            return true;
    return probe->problem;
}

bool symptom_messages_match(const char *a, const char *b)
{
    static const char figure[] = "0123456789.-";
    if (!a || !b || text_starts_with(a, "exit status"))
        return text_equal(a ?: "", b ?: "");
    for (;; a++, b++) {
        a += strspn(a, figure);
        b += strspn(b, figure);
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/*
 * The test is new or renamed. One that fails alike and is gone at the bad end is taken for its old
 * name. Any other that has begun to fail might be, so then the commit is not called good.
 */
static struct commit_verdict read_before_test(struct arena *arena, const struct symptom *symptom,
                                              const struct symptom_test *wanted,
                                              const struct probe *probe)
{
    const char *doubt = NULL;
    array_each (test, &probe->tests) {
        if (!test->counts.failures ||
            sum_at(symptom->probes, symptom->question->good, test->id).counts.failures ||
            counts_total(sum_at(symptom->probes, symptom->question->bad, test->id).counts))
            continue;
        if (!test->unstarted && symptom_messages_match(test->message, wanted->message))
            return (struct commit_verdict){test->counts, probe_test_failure(arena, test)};
        doubt = arena_format(arena, "it lacks %s, and fails %s", wanted->id, test->id);
    }
    return doubt ? (struct commit_verdict){.reason = doubt} : read_without_test(arena, probe);
}

static struct commit_verdict read_test(struct arena *arena, const struct symptom *symptom,
                                       const struct symptom_test *wanted, const struct probe *probe)
{
    const struct probe_test *test = probe_find_test(probe, wanted->id);
    if (!test && wanted->may_be_absent && !could_hide_a_test(probe, wanted->id))
        return read_before_test(arena, symptom, wanted, probe);
    if (!test)
        return (struct commit_verdict){.reason = explain_absence(arena, probe, wanted->id)};
    const char *reason = test->counts.failures ? probe_test_failure(arena, test) : NULL;
    if (test->unstarted)
        return wanted->unstarted ? failed_for_good(probe, reason)
                                 : (struct commit_verdict){.reason = reason};
    return (struct commit_verdict){test->counts, reason};
}

/* For as long as the bad end has not failed. */
static struct commit_verdict read_any_test(struct arena *arena, const struct probe *probe)
{
    array_each (test, &probe->tests)
        if (test->counts.failures && !test->unstarted)
            return (struct commit_verdict){test->counts, probe_test_failure(arena, test)};
    return read_without_test(arena, probe);
}

/* Any failure comes first, then a skip. */
static bool is_worse(struct counts a, struct counts b)
{
    return a.failures != b.failures ? a.failures > b.failures : a.passes < b.passes;
}

struct commit_verdict symptom_read(struct arena *arena, const struct symptom *symptom,
                                   const struct probe *probe)
{
    if (probe->state != PROBE_ENDED)
        return (struct commit_verdict){.reason = probe->problem};
    if (symptom->slowdown)
        return slowdown_read(arena, symptom->slowdown, probe);
    if (symptom->whole_cell && probe->problem)
        return failed_for_good(probe, probe->problem);
    if (symptom->whole_cell)
        return (struct commit_verdict){{.passes = probe->attempts}};
    if (!symptom->tests.count)
        return read_any_test(arena, probe);
    struct commit_verdict worst = read_test(arena, symptom, symptom->tests.items, probe);
    for (size_t i = 1; i < symptom->tests.count; i++) {
        struct commit_verdict verdict = read_test(arena, symptom, &symptom->tests.items[i], probe);
        if (is_worse(verdict.counts, worst.counts))
            worst = verdict;
    }
    return worst;
}
