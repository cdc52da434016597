#include "orchestrator/agent/coverage.h"

#include "base/terminal/table.h"
#include "base/text.h"
#include "orchestrator/agent/state/labels.h"
#include "orchestrator/github/runners.h"

static bool fetch_runners(struct arena *arena, const char *repo, const char *org,
                          const char *folder, struct github_runners *runners, struct error *error)
{
    struct github github = {.loop = arena_new(arena, struct loop)};
    bool of_repository = repo || !org;
    if (!github_find_site(arena, repo, folder, &github.site, error) ||
        (of_repository && !github_require_repository(&github.site, error)) ||
        !loop_open(github.loop, error))
        return false;
    bool done = github_open(&github, error) &&
                (!of_repository || github_list_runners(&github, arena, NULL, runners, error)) &&
                (!org || github_list_runners(&github, arena, org, runners, error));
    github_close(&github);
    return done;
}

static bool is_hosted(const struct strings *labels)
{
    static const char *const families[] = {"ubuntu-", "windows-", "macos-"};
    for (size_t i = 0; labels->count == 1 && i < COUNT_OF(families); i++)
        if (text_starts_with(labels->items[0], families[i]))
            return true;
    return false;
}

/* Why no online runner has all these labels, with the likeliest mistake first. */
static const char *explain(struct arena *arena, const struct github_runners *runners,
                           const struct strings *labels)
{
    const struct github_runner *nearest = NULL;
    struct strings fewest = *labels;
    struct strings known = {0};
    array_each (runner, runners) {
        struct strings missing = github_missing_labels(arena, runner, labels);
        if (github_has_label(&missing, runner->name))
            return arena_format(arena, "%s is a runner's name, not a label", runner->name);
        if (!nearest || missing.count < fewest.count) {
            nearest = runner;
            fewest = missing;
        }
        array_each (label, &runner->labels)
            labels_add(arena, &known, *label);
    }
    if (!nearest)
        return "no runner is registered";
    if (!fewest.count)
        return arena_format(arena, "%s is offline", nearest->name);
    array_each (label, &fewest) {
        if (github_has_label(&known, *label))
            continue;
        const char *suggestion = text_nearest(*label, known.items);
        return arena_format(arena, "no runner has the label %s%s", *label,
                            suggestion ? arena_format(arena, "; did you mean %s?", suggestion)
                                       : "");
    }
    return arena_format(arena, "no runner has them all; %s lacks %s", nearest->name,
                        text_join(arena, &fewest, ", "));
}

/* Returns true, false, or null if the list of runners does not settle it. */
static const struct value *is_served(struct arena *arena, const struct github_runners *runners,
                                     const struct placement *placement, struct strings *matching,
                                     const char **reason)
{
    const struct strings *labels = &placement->labels;
    *reason = placement->group ? "a group's members are not checked" : "its runs-on is not known";
    if (!labels->count)
        return &value_null;
    size_t busy = 0;
    array_each (runner, runners) {
        if (runner->online && !github_missing_labels(arena, runner, labels).count) {
            array_push(arena, matching, runner->name);
            busy += runner->busy;
        }
    }
    if (matching->count) {
        *reason = arena_format(arena, "%zu online, %zu busy%s", matching->count, busy,
                               placement->group ? ", in any group" : "");
        return value_boolean(true);
    }
    *reason = is_hosted(labels) ? "hosted by GitHub" : explain(arena, runners, labels);
    return is_hosted(labels) ? &value_null : value_boolean(false);
}

bool coverage_report(struct arena *arena, const char *repo, const char *org, const char *folder,
                     const struct demands *demands, struct terminal *terminal,
                     struct coverage *coverage, struct error *error)
{
    struct github_runners runners = {0};
    if (!fetch_runners(arena, repo, org, folder, &runners, error))
        return false;
    struct table table = {.arena = arena};
    struct value *cells = value_list(arena);
    size_t unserved = 0;
    array_each (demand, demands) {
        struct strings matching = {0};
        const char *reason;
        const struct value *served =
            is_served(arena, &runners, &demand->placement, &matching, &reason);
        bool is_unserved = served->type == VALUE_BOOLEAN && !served->boolean;
        unserved += is_unserved;
        table_start_row(&table);
        table_add(&table, STYLE_PLAIN, demand->name);
        table_add(&table, STYLE_DIM, text_join(arena, &demand->placement.labels, ", "));
        table_add(&table, is_unserved ? STYLE_RED : STYLE_PLAIN, reason);

        struct value *cell = value_map(arena);
        value_put_text(arena, cell, "name", demand->name);
        value_put(arena, cell, "runs-on", value_from_strings(arena, &demand->placement.labels));
        value_put(arena, cell, "served", served);
        value_put(arena, cell, "runners", value_from_strings(arena, &matching));
        value_put_text(arena, cell, "reason", matching.count ? NULL : reason);
        value_append(arena, cells, cell);
    }
    table_print(&table, terminal, "  ");
    terminal_print(terminal, unserved ? STYLE_RED : STYLE_PLAIN,
                   "%zu of %zu cell%s would wait for a runner\n", unserved, demands->count,
                   text_plural(demands->count));

    struct value *document = value_map(arena);
    value_put_number(arena, document, "runners", (double)runners.count);
    value_put(arena, document, "cells", cells);
    *coverage = (struct coverage){document, unserved};
    return true;
}
