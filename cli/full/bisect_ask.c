#include "cli/full/bisect.h"

#include "base/data/json.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/core/request.h"
#include "matrix/expr/field.h"
#include "matrix/project/choose.h"
#include "orchestrator/history/history.h"

enum { MOST_ATTEMPTS = 100000 };

/* Leaves `cell` NULL if the options leave several, for the history to choose among. */
static bool load_project(struct invocation *invocation, struct asking *asking, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    bool names_cell = options->cell || options->only.count;
    if (options->local && options->after_dashes.count && !names_cell && !options->config &&
        !options->event && !options->inputs.count) {
        struct cell *cell = arena_new(arena, struct cell);
        *cell = cell_without_project(arena, &options->settings);
        asking->cell = cell;
        asking->folder = cell->folder;
        return true;
    }
    struct project_options given = command_project_options(invocation);
    given.trigger.ignore_unknown_inputs = !options->local;
    const char *path = command_project_path(invocation, error);
    if (!path || !project_load(arena, path, &given, &asking->project, error) ||
        !choose_only(arena, &asking->project, &options->only, error))
        return false;
    struct cells cells = choose_remaining(arena, &asking->project);
    asking->folder = asking->project.folder;
    asking->cell = choose_one(arena, &asking->project, &cells, options->cell, error);
    return asking->cell || !names_cell;
}

static void know_cell(struct asking *asking, const struct cell *cell)
{
    asking->cell = cell;
    asking->past.cell = cell ? cell->name : NULL;
    asking->past.matrix = cell && cell->matrix->members.count ? cell->matrix : NULL;
}

static bool ask_history(struct invocation *invocation, struct asking *asking, const char **good,
                        const char **bad, struct error *error)
{
    struct arena *arena = invocation->arena;
    struct past_break found;
    if (!past_find_break(arena, &asking->past, &found, error))
        return error_wrap(error, "give %s",
                          *good          ? "--cell NAME"
                          : asking->cell ? "--good COMMIT"
                                         : "--good COMMIT and --cell NAME");
    terminal_print(&invocation->terminal, STYLE_PLAIN, "%s\n", found.story);
    if (!asking->cell)
        know_cell(asking,
                  choose_one(arena, &asking->project, &asking->project.cells, found.cell, error));
    if (!asking->cell || *good)
        return asking->cell;
    *good = found.good;
    *bad = *bad ?: found.bad;
    if (text_equal(*good, *bad))
        return error_set(error, STATUS_USAGE,
                         "both runs were of one commit, so there is nothing to bisect; "
                         "`gridci report` shows what else changed");
    return (checkout_commit(asking->checkout, found.good) &&
            checkout_commit(asking->checkout, found.bad)) ||
           error_set(error, STATUS_USAGE, "this clone lacks those commits; fetch them first");
}

static bool load_range(struct invocation *invocation, struct asking *asking, const char *good,
                       const char *bad, struct error *error)
{
    const struct checkout *checkout = asking->checkout;
    if (!range_load(checkout, good, bad, &asking->range, error))
        return checkout_is_shallow(checkout) &&
               error_wrap(error, "this clone is shallow, so try `git fetch --unshallow`");
    asking->question.good = range_good(&asking->range);
    asking->question.bad = range_bad(&asking->range);
    bool descends = text_equal(asking->question.good, checkout_commit(checkout, good));
    if (asking->range.commits.count < 2)
        return error_set(error, STATUS_USAGE,
                         descends
                             ? "%.200s and %.200s are the same commit"
                             : "--good %.200s is newer than --bad %.200s; it must be the older",
                         good, bad);
    if (!descends)
        terminal_print(&invocation->terminal, STYLE_YELLOW,
                       "%s does not descend from %s, so the good end is their merge base\n", bad,
                       good);
    return true;
}

static bool read_options(struct invocation *invocation, struct asking *asking, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct question *question = &asking->question;
    const char *sent = request_make(invocation, asking->folder, error);
    question->tests = options->tests;
    question->metric = options->metric;
    question->cell =
        asking->project.path ? choose_argument(arena, &asking->project, asking->cell) : NULL;
    question->options = !sent ? NULL
                        : !*sent
                            ? value_map(arena)
                            : json_parse(arena, sent, strlen(sent), (struct position){0}, error);
    return question->options && field_count(arena, value_string(arena, options->repeat), "--repeat",
                                            1, MOST_ATTEMPTS, &question->attempts, error);
}

bool bisect_ask(struct invocation *invocation, struct asking *asking, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    const char *good = options->good, *bad = options->bad;
    if (options->as && !options->after_dashes.count)
        return error_set(error, STATUS_USAGE, "--as needs a command after --");
    if (!load_project(invocation, asking, error) ||
        !checkout_open(arena, asking->folder, asking->checkout, error))
        return false;
    asking->past = (struct past){
        .database =
            options->db
                ?: path_to_display(path_join(arena, asking->folder, ".gridci/" HISTORY_FILE)),
        .branch = checkout_branch(asking->checkout),
        .tests = options->tests,
        .metric = options->metric,
    };
    know_cell(asking, asking->cell);
    return ((good && asking->cell) || ask_history(invocation, asking, &good, &bad, error)) &&
           load_range(invocation, asking, good, bad ?: "HEAD", error) &&
           read_options(invocation, asking, error);
}
