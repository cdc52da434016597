#include "orchestrator/bisect/symptom.h"

#include "base/text.h"

static bool is_of(const struct probe *probe, const char *commit)
{
    return probe->state == PROBE_ENDED && text_equal(probe->commit, commit);
}

/* Over all probes of that commit. */
static struct counts counts_at(const struct probes *probes, const char *commit, const char *id)
{
    struct counts sum = {0};
    array_each (probe, probes) {
        const struct probe_test *test = is_of(*probe, commit) ? probe_find_test(*probe, id) : NULL;
        if (test)
            sum = counts_sum(sum, test->counts);
    }
    return sum;
}

static bool has_test(const struct symptom *symptom, size_t among_first, const char *id)
{
    for (size_t i = 0; i < among_first; i++)
        if (text_equal(symptom->tests.items[i].id, id))
            return true;
    return false;
}

struct symptom symptom_find(struct arena *arena, const struct probes *probes, const char *good,
                            const char *bad, bool any_test)
{
    struct symptom all = {0}, new = {0};
    array_each (probe, probes) {
        if (!is_of(*probe, bad))
            continue;
        size_t known = all.tests.count;
        new.whole_cell |= any_test && (*probe)->problem;
        array_each (test, &(*probe)->tests) {
            if (!test->counts.failures || has_test(&all, known, test->id))
                continue;
            struct counts before = counts_at(probes, good, test->id);
            struct symptom_test failing = {test->id, test->unstarted, !counts_total(before)};
            array_push(arena, &all.tests, failing);
            if (before.failures && !before.passes)
                array_push(arena, &new.old_failures, test->id);
            else
                array_push(arena, &new.tests, failing);
        }
    }
    new.whole_cell &= !new.tests.count;
    return new.tests.count || new.whole_cell ? new : all;
}

/* What cannot be repeated within a probe, such as a build, is taken not to be flaky. */
static struct reading failed_for_good(const struct probe *probe, const char *reason)
{
    return (struct reading){{.failures = probe->attempts}, reason};
}

static const char *failure_of(struct arena *arena, const struct probe_test *test)
{
    return arena_format(arena, "%s: %s", test->id, test->message ?: "failed");
}

/* None if no test has passed: then nothing says that the commit is in working order. */
static struct reading read_without_test(struct arena *arena, const struct probe *probe)
{
    array_each (test, &probe->tests)
        if (test->counts.passes)
            return (struct reading){{.passes = probe->attempts}};
    return (struct reading){.reason = probe->problem
                                          ?: probe->tests.count
                                             ? failure_of(arena, probe->tests.items)
                                             : "no test ran"};
}

static const char *explain_absence(struct arena *arena, const struct probe *probe, const char *id)
{
    array_each (test, &probe->tests)
        if (test->unstarted)
            return failure_of(arena, test);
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

static struct reading read_test(struct arena *arena, const struct symptom_test *wanted,
                                const struct probe *probe)
{
    const struct probe_test *test = probe_find_test(probe, wanted->id);
    if (!test && wanted->may_be_absent && !could_hide_a_test(probe, wanted->id))
        return read_without_test(arena, probe);
    if (!test)
        return (struct reading){.reason = explain_absence(arena, probe, wanted->id)};
    const char *reason = test->counts.failures ? failure_of(arena, test) : NULL;
    if (test->unstarted)
        return wanted->unstarted ? failed_for_good(probe, reason)
                                 : (struct reading){.reason = reason};
    return (struct reading){test->counts, reason};
}

/* For as long as the bad end has not failed. */
static struct reading read_any_test(struct arena *arena, const struct probe *probe)
{
    array_each (test, &probe->tests)
        if (test->counts.failures && !test->unstarted)
            return (struct reading){test->counts, failure_of(arena, test)};
    return read_without_test(arena, probe);
}

/* Any failure comes first, then a skip. */
static bool is_worse(struct counts a, struct counts b)
{
    return a.failures != b.failures ? a.failures > b.failures : a.passes < b.passes;
}

struct reading symptom_read(struct arena *arena, const struct symptom *symptom,
                            const struct probe *probe)
{
    if (probe->state != PROBE_ENDED)
        return (struct reading){.reason = probe->problem};
    if (symptom->whole_cell && probe->problem)
        return failed_for_good(probe, probe->problem);
    if (symptom->whole_cell)
        return (struct reading){{.passes = probe->attempts}};
    if (!symptom->tests.count)
        return read_any_test(arena, probe);
    struct reading worst = read_test(arena, symptom->tests.items, probe);
    for (size_t i = 1; i < symptom->tests.count; i++) {
        struct reading reading = read_test(arena, &symptom->tests.items[i], probe);
        if (is_worse(reading.counts, worst.counts))
            worst = reading;
    }
    return worst;
}
