#include "orchestrator/bisect/slowdown.h"

#include <math.h>

#include "base/glob.h"
#include "base/text.h"
#include "runners/output/comparison.h"

/* Logarithms of ratios, turned so that above 0 is worse. NaN where the comparison gives none. */
struct interval {
    double change, low, high;
};

static struct interval interval_of(const struct value *entry)
{
    double change = log(value_get_number(entry, "ratio", NAN));
    double low = log(value_get_number(entry, "low", NAN));
    double high = log(value_get_number(entry, "high", NAN));
    return text_equal(value_get_text(entry, "better", ""), "higher")
               ? (struct interval){-change, -high, -low}
               : (struct interval){change, low, high};
}

static const char *text_of(const struct value *entry, const char *key)
{
    return value_get_text(entry, key, "");
}

static bool is_worse(const struct value *entry)
{
    return text_equal(text_of(entry, "finding"), "worse") && isfinite(interval_of(entry).change);
}

static bool outranks(const struct value *entry, const struct value *other)
{
    return is_worse(entry) != is_worse(other)
               ? is_worse(entry)
               : interval_of(entry).change > interval_of(other).change;
}

const struct slowdown *slowdown_find(struct arena *arena, const struct question *question,
                                     const struct probes *probes)
{
    struct slowdown *slowdown = arena_new(arena, struct slowdown);
    slowdown->question = question;
    array_each (probe, probes)
        array_each (entry, &(*probe)->against)
            if (text_equal((*probe)->commit, question->bad) &&
                glob_match(question->metric, text_of(*entry, "metric")) &&
                (!slowdown->worst || outranks(*entry, slowdown->worst)))
                slowdown->worst = *entry;
    slowdown->change = is_worse(slowdown->worst) ? interval_of(slowdown->worst).change : 0;
    return slowdown;
}

static const char *describe(struct arena *arena, const struct value *entry)
{
    const char *percents[3], *const keys[] = {"ratio", "low", "high"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        percents[i] = comparison_percent(arena, value_get_number(entry, keys[i], NAN));
    return arena_format(arena, "%s: %s %s, from %s to %s", text_of(entry, "test"),
                        text_of(entry, "metric"), percents[0], percents[1], percents[2]);
}

static const char *explain_absence(struct arena *arena, const struct slowdown *slowdown,
                                   const struct probe *probe)
{
    struct strings names = {0};
    array_each (test, &probe->tests)
        if (test->counts.failures)
            return probe_test_failure(arena, test);
    array_each (entry, &probe->against)
        if (text_index(text_of(*entry, "metric"), names.items) < 0)
            array_push(arena, &names, text_of(*entry, "metric"));
    return probe->problem
               ?: arena_format(
                      arena, "it and the good end have no metric '%s'%s%s",
                      value_get_text(slowdown->worst, "metric", slowdown->question->metric),
                      names.count ? ", only " : "", text_join(arena, &names, ", "));
}

static const struct value *find_entry(const struct slowdown *slowdown, const struct probe *probe)
{
    array_each (entry, &probe->against)
        if (slowdown->worst &&
            text_equal(text_of(*entry, "test"), text_of(slowdown->worst, "test")) &&
            text_equal(text_of(*entry, "metric"), text_of(slowdown->worst, "metric")))
            return *entry;
    return NULL;
}

/* To be bad it must differ from the good end, and to be good from the bad one. */
struct commit_verdict slowdown_read(struct arena *arena, const struct slowdown *slowdown,
                                    const struct probe *probe)
{
    const struct value *entry = find_entry(slowdown, probe);
    if (!entry)
        return (struct commit_verdict){.reason = explain_absence(arena, slowdown, probe)};
    struct interval measured = interval_of(entry);
    if (isnan(measured.low) || isnan(measured.high))
        return (struct commit_verdict){.reason = "too few rounds fitted in the --budget"};
    struct commit_verdict verdict = {.reason = describe(arena, entry)};
    if (slowdown->change > 0 && measured.change > slowdown->change / 2)
        verdict.counts.failures = measured.low > 0;
    else
        verdict.counts.passes = slowdown->change == 0 || measured.high < slowdown->change;
    if (!counts_total(verdict.counts))
        verdict.reason = arena_format(arena, "unclear within the --budget: %s", verdict.reason);
    return verdict;
}

void slowdown_aim(const struct slowdown *slowdown, struct probe *probe)
{
    if (slowdown->change == 0)
        return;
    probe->only_test = text_of(slowdown->worst, "test");
    probe->threshold = expm1(slowdown->change / 2);
}
