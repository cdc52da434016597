#include "orchestrator/report/findings/change.h"

#include "base/text.h"

enum { COMMITS_KEPT = 50, COMMITS_NAMED = 5, DIFFERENCES_NAMED = 8 };

void change_add_difference(struct arena *arena, struct differences *differences,
                           struct difference difference)
{
    if (!difference.from || !difference.to || text_equal(difference.from, difference.to))
        return;
    array_each (known, differences)
        if (text_equal(known->name, difference.name) && text_equal(known->from, difference.from) &&
            text_equal(known->to, difference.to))
            return;
    array_push(arena, differences, difference);
}

static void compare_maps(struct arena *arena, const struct value *before, const struct value *after,
                         struct differences *differences)
{
    if (!before || !after || before == after)
        return;
    array_each (member, &after->members) {
        const struct value *earlier = value_get(before, member->key);
        if (earlier)
            change_add_difference(arena, differences,
                                  (struct difference){member->key, value_as_text(arena, earlier),
                                                      value_as_text(arena, member->value)});
    }
}

void change_add_differences(struct arena *arena, const struct square *before,
                            const struct square *after, struct differences *differences)
{
    if (!before->any || !after->any)
        return;
    compare_maps(arena, before->any->versions, after->any->versions, differences);
    compare_maps(arena, before->any->matrix, after->any->matrix, differences);
    change_add_difference(arena, differences,
                          (struct difference){"device", before->any->device, after->any->device});
}

/* The nearest square with a result from `run` on, going by `step`; else that of `run` itself. */
static const struct square *nearest_result(const struct track *track, ptrdiff_t run, int step)
{
    for (ptrdiff_t place = run; place >= track->first && place <= track->last; place += step)
        if (track->squares[place].any)
            return &track->squares[place];
    return &track->squares[run];
}

/* A pool hands out another runner most nights, so only the first cell's is named. */
static struct differences find_differences(struct arena *arena, const struct change *change)
{
    struct differences differences = {0};
    struct difference runner = {"runner"};
    array_each (track, change->tracks) {
        const struct square *before = nearest_result(*track, change->before, -1);
        const struct square *after = nearest_result(*track, change->after, 1);
        change_add_differences(arena, before, after, &differences);
        if (!runner.from && before->any && after->any)
            runner = (struct difference){"runner", before->any->job.runner, after->any->job.runner};
    }
    change_add_difference(arena, &differences, runner);
    return differences;
}

struct value *differences_to_value(struct arena *arena, const struct differences *differences)
{
    struct value *list = value_list(arena);
    array_each (difference, differences) {
        struct value *map = value_map(arena);
        value_put_text(arena, map, "name", difference->name);
        value_put_text(arena, map, "from", difference->from);
        value_put_text(arena, map, "to", difference->to);
        value_append(arena, list, map);
    }
    return list;
}

static void describe_differences(struct report *report, const struct change *change,
                                 struct finding *finding)
{
    struct arena *arena = report->arena;
    struct differences differences = find_differences(arena, change);
    for (size_t i = 0; i < differences.count && i < DIFFERENCES_NAMED; i++) {
        const struct difference *difference = &differences.items[i];
        finding_add_fact(
            report, finding,
            (struct fact){i ? "" : "also changed",
                          arena_format(arena, "%.100s: %.100s -> %.100s", difference->name,
                                       difference->from, difference->to)});
    }
    value_put(arena, finding->data, "differences", differences_to_value(arena, &differences));
}

struct value *commit_to_value(struct arena *arena, const struct commit *commit)
{
    struct value *map = value_map(arena);
    value_put_text(arena, map, "id", commit->id);
    value_put_text(arena, map, "subject", commit->subject);
    value_put_text(arena, map, "author", commit->author);
    return map;
}

const char *change_commit_of(const struct report *report, ptrdiff_t run)
{
    const char *commit = report->timeline.runs.items[run]->origin.commit;
    return commit && *commit && !commit[strspn(commit, "0123456789abcdefABCDEF")] ? commit : NULL;
}

static void describe_commits(struct report *report, const struct change *change,
                             struct finding *finding)
{
    struct arena *arena = report->arena;
    struct matrix_run *const *runs = report->timeline.runs.items;
    const char *from = change_commit_of(report, change->before);
    const char *to = change_commit_of(report, change->after);
    struct commits commits = {0};
    size_t total = 0;
    struct error error;
    if (!from || !to)
        return;
    if (text_equal(from, to)) {
        bool edited = runs[change->before]->edited || runs[change->after]->edited;
        finding_add_fact(report, finding,
                         (struct fact){"commits", edited ? "none, but files were edited"
                                                         : "none: the code is the same"});
    } else if (report->timeline.base_branch && change->after == report->timeline.last) {
        return; /* they are the pull request's */
    } else if (!report->checkout ||
               !checkout_log(report->checkout, from, to, COMMITS_KEPT, &commits, &total, &error)) {
        finding_add_fact(
            report, finding,
            (struct fact){"commits", "not known: there is no clone here that has them"});
        return;
    }
    struct value *list = value_list(arena);
    array_each (commit, &commits) {
        if (list->items.count < COMMITS_NAMED)
            finding_add_fact(report, finding,
                             (struct fact){list->items.count ? "" : "commits",
                                           arena_format(arena, "%s %.200s (%.100s)",
                                                        commit_short(arena, commit->id),
                                                        commit->subject, commit->author)});
        value_append(arena, list, commit_to_value(arena, commit));
    }
    if (total > COMMITS_NAMED)
        finding_add_fact(
            report, finding,
            (struct fact){"", arena_format(arena, "and %zu more", total - COMMITS_NAMED)});
    value_put(arena, finding->data, "commits", list);
    value_put_number(arena, finding->data, "commit-count", (double)total);
}

static void describe_run(struct report *report, const char *key, ptrdiff_t run,
                         struct finding *finding)
{
    struct strings words = text_split(report->arena, key, "-");
    value_put(report->arena, finding->data, key, run_to_value(report, run));
    if (report->timeline.base == NO_RUN)
        return; /* with only one run there is nothing to say */
    finding_add_fact(
        report, finding,
        (struct fact){text_join(report->arena, &words, " "),
                      run == NO_RUN ? "none in this history" : report_run_title(report, run)});
}

void change_describe(struct report *report, const struct change *change, struct finding *finding)
{
    describe_run(report, change->before_key, change->before, finding);
    describe_run(report, change->after_key, change->after, finding);
    if (change->before == NO_RUN)
        return;
    describe_commits(report, change, finding);
    describe_differences(report, change, finding);
}

const char *change_test_command(const struct report *report, const struct square *square)
{
    struct arena *arena = report->arena;
    if (!square->any || square->any->foreign)
        return NULL;
    const char *cell =
        shared_names_argument(arena, &report->timeline.archive->shared_names, square->any);
    return arena_format(arena, "gridci test%s%s --cell %s", report->config ? " --config " : "",
                        report->config ? text_shell_quote(arena, report->config) : "",
                        text_shell_quote(arena, cell));
}

/* The history keeps no seed or command, so these are known only of a run that was just read. */
static const struct cell_result *result_as_read(const struct report *report,
                                                const struct link *link)
{
    const struct cell_result *stored = link->track->squares[link->run].any;
    if (!report->given || link->run != report->timeline.last)
        return stored;
    array_each (result, &report->given->results)
        if ((*result)->digest && stored->digest && text_equal((*result)->digest, stored->digest))
            return *result;
    return stored;
}

void change_suggest_repeat(struct report *report, struct finding *finding)
{
    struct arena *arena = report->arena;
    const struct link *link = &finding->link;
    const char *key = report->timeline.runs.items[link->run]->origin.key;
    const char *start = change_test_command(report, &link->track->squares[link->run]);
    if (!start)
        return;
    const struct cell_result *result = result_as_read(report, link);
    SCOPED_BUFFER(line);
    buffer_add_text(&line, start);
    if (key)
        buffer_format(&line, " --failed-in %s", text_shell_quote(arena, key));
    else if (result->seed)
        buffer_format(&line, " --seed %d", result->seed);
    if (link->test != WHOLE_CELL)
        buffer_format(&line, " --tests %s",
                      text_shell_quote(arena, report->timeline.archive->tests.items[link->test]));
    int first = key ? text_index("--", result->options.items) : 0;
    for (size_t i = (size_t)first; first >= 0 && i < result->options.count; i++)
        buffer_join(&line, " ", text_shell_quote(arena, result->options.items[i]));
    const char *command = buffer_keep(&line, arena);
    value_put_text(arena, finding->data, "repeat", command);
    finding_add_fact(report, finding, (struct fact){"repeat", command, true});
}

/* Bisects where the cell ran. For another tool's results, the command only starts git bisect. */
static const char *bisect_command(const struct report *report, const struct finding *finding,
                                  const struct square *square, const char *good, const char *bad)
{
    const struct link *link = &finding->link;
    struct arena *arena = report->arena;
    struct archive *archive = report->timeline.archive;
    if (!square->any || square->any->foreign)
        return arena_format(arena, "git bisect start %.12s %.12s", bad, good);
    const char *options[][2] = {
        {"--config", report->config},
        {"--cell", shared_names_argument(arena, &archive->shared_names, square->any)},
        {"--tests", link->test == WHOLE_CELL ? NULL : archive->tests.items[link->test]},
        {"--metric", value_get_text(finding->data, "metric", NULL)},
    };
    SCOPED_BUFFER(line);
    buffer_format(&line, "gridci bisect%s --good %.12s --bad %.12s",
                  report->timeline.runs.items[link->run]->origin.url ? "" : " --local", good, bad);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i][1])
            buffer_format(&line, " %s %s", options[i][0], text_shell_quote(arena, options[i][1]));
    return buffer_keep(&line, arena);
}

void change_suggest_bisect(struct report *report, const struct change *change,
                           struct finding *finding)
{
    const char *good = change->before == NO_RUN ? NULL : change_commit_of(report, change->before);
    const char *bad = change_commit_of(report, change->after);
    if (!good || !bad || text_equal(good, bad) ||
        value_get_number(finding->data, "commit-count", 2) < 2)
        return;
    const struct square *square = nearest_result(finding->link.track, change->after, 1);
    const char *command = bisect_command(report, finding, square, good, bad);
    value_put_text(report->arena, finding->data, "bisect", command);
    finding_add_fact(report, finding, (struct fact){"bisect", command, true});
}
