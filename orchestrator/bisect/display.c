#include "orchestrator/bisect/display.h"

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"

enum { LONGEST_SUBJECT = 60, LONGEST_REASON = 300 };

static const char *shorten(struct arena *arena, const char *text, size_t width)
{
    size_t length = unicode_fit(text, width), line = strcspn(text, "\n");
    length = line < length ? line : length;
    return text[length] ? arena_format(arena, "%.*s...", (int)length, text) : text;
}

const char *display_title(const struct bisection *bisection, const char *id)
{
    struct commits shown = {0};
    checkout_show(bisection->checkout, id, &shown, &(struct error){0});
    return arena_format(
        bisection->arena, "%.7s %s", id,
        shown.count ? shorten(bisection->arena, shown.items->subject, LONGEST_SUBJECT) : "");
}

const char *verdict_name(struct counts counts)
{
    if (!counts_total(counts))
        return "skipped";
    return !counts.failures ? "good" : counts.passes ? "flaky" : "bad";
}

const char *display_rate(struct arena *arena, struct counts counts)
{
    return arena_format(arena, "%d of %d attempt%s", counts.failures, counts_total(counts),
                        text_plural((size_t)counts_total(counts)));
}

void display_verdict(const struct bisection *bisection, const char *commit,
                     const struct commit_verdict *verdict)
{
    struct arena *arena = bisection->arena;
    struct counts counts = verdict->counts;
    enum style style = !counts_total(counts) ? STYLE_YELLOW
                       : counts.failures     ? STYLE_RED
                                             : STYLE_GREEN;
    SAY(bisection, style, "  %-8s", verdict_name(counts));
    SAY(bisection, STYLE_PLAIN, "%s", display_title(bisection, commit));
    if (counts.passes && counts.failures)
        SAY(bisection, STYLE_DIM, "  (failed %s)", display_rate(arena, counts));
    if (verdict->reason && (!counts_total(counts) || bisection->question->metric))
        SAY(bisection, STYLE_DIM, "  (%s)", shorten(arena, verdict->reason, LONGEST_REASON));
    SAY(bisection, STYLE_PLAIN, "\n");
}

void display_probe(const struct bisection *bisection, const struct probe *probe)
{
    struct commit_verdict verdict = symptom_read(bisection->arena, &bisection->symptom, probe);
    display_verdict(bisection, probe->commit, &verdict);
}

void display_round(const struct bisection *bisection, int round, const struct search_step *step)
{
    if (round)
        SAY(bisection, STYLE_BOLD, "Round %d: %zu commits left", round, step->suspects.count);
    else
        SAY(bisection, STYLE_BOLD, "Confirming %s",
            step->probes.count > 1  ? "the ends"
            : step->probes.items[0] ? "the bad end"
                                    : "the good end");
    if (step->attempts > 1)
        SAY(bisection, STYLE_DIM, ", %d attempts%s", step->attempts,
            step->probes.count > 1 ? " at each" : "");
    SAY(bisection, STYLE_PLAIN, "\n");
}

void display_branch(const struct bisection *bisection, const struct commit *merge,
                    const struct range *branch)
{
    size_t count = branch->commits.count - 1;
    SAY(bisection, STYLE_PLAIN, "It came with the merge %.7s, of a branch with %zu commit%s\n",
        merge->id, count, text_plural(count));
}

void display_evidence(const struct bisection *bisection, const struct commit_summary *summary)
{
    if (summary->verdict.reason)
        SAY(bisection, STYLE_PLAIN, "  %s\n",
            shorten(bisection->arena, summary->verdict.reason, LONGEST_REASON));
    if (summary->last && summary->last->results)
        SAY(bisection, STYLE_DIM, "  %s\n", path_to_display(summary->last->results));
}
