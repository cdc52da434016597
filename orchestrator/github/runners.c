#include "orchestrator/github/runners.h"

#include <strings.h>

#include "base/text.h"

const char *github_runners_path(struct arena *arena, const struct github_site *site,
                                const char *org)
{
    return org ? arena_format(arena, "/orgs/%s/actions/runners", http_escape(arena, org))
               : arena_format(arena, "/repos/%s/actions/runners", site->repository);
}

const char *github_runners_permission(const char *org)
{
    return org ? "the organisation's self-hosted runners permission"
               : "the repository's administration permission";
}

struct github_runner github_read_runner(struct arena *arena, const struct value *object)
{
    struct github_runner runner = {
        .id = github_number(object, "id"),
        .name = value_get_text(object, "name", ""),
        .online = text_equal(value_get_text(object, "status", ""), "online"),
        .busy = value_get_flag(object, "busy"),
    };
    array_each (label, value_get_items(object, "labels"))
        array_push(arena, &runner.labels, value_get_text(*label, "name", ""));
    return runner;
}

bool github_list_runners(struct github *github, struct arena *arena, const char *org,
                         struct github_runners *runners, struct error *error)
{
    struct github_listing listing = {.path = github_runners_path(arena, &github->site, org),
                                     .key = "runners",
                                     .needs = github_runners_permission(org)};
    struct values items = {0};
    if (!github_list(github, arena, &listing, &items, error))
        return false;
    array_each (item, &items)
        array_push(arena, runners, github_read_runner(arena, *item));
    return true;
}

bool github_has_label(const struct strings *labels, const char *label)
{
    array_each (other, labels)
        if (strcasecmp(*other, label) == 0)
            return true;
    return false;
}

struct strings github_missing_labels(struct arena *arena, const struct github_runner *runner,
                                     const struct strings *wanted)
{
    struct strings missing = {0};
    array_each (label, wanted)
        if (!github_has_label(&runner->labels, *label))
            array_push(arena, &missing, *label);
    return missing;
}
