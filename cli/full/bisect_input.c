#include "cli/full/bisect.h"

#include "base/data/json.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/core/request.h"
#include "matrix/choice/choose.h"
#include "matrix/expr/field.h"
#include "orchestrator/history/history.h"

enum { MOST_ATTEMPTS = 100000 };

/* Leaves `cell` NULL if the options leave several, for the history to choose among. */
static bool load_project(struct invocation *invocation, struct bisect_input *input,
                         struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    bool names_cell = options->cell || options->only.count;
    if (options->local && options->after_dashes.count && !names_cell && !options->config &&
        !options->event && !options->inputs.count) {
        struct cell *cell = arena_new(arena, struct cell);
        *cell = cell_without_project(arena, &options->settings);
        input->cell = cell;
        input->folder = cell->folder;
        return true;
    }
    struct project_options given = command_project_options(invocation);
    given.trigger.ignore_unknown_inputs = !options->local;
    const char *path = command_project_path(invocation, error);
    if (!path || !project_load(arena, path, &given, &input->project, error) ||
        !choose_only(arena, &input->project, &options->only, error))
        return false;
    struct cells cells = choose_remaining(arena, &input->project);
    input->folder = input->project.folder;
    input->cell = choose_one(arena, &input->project, &cells, options->cell, error);
    return input->cell || !names_cell;
}

static void know_cell(struct bisect_input *input, const struct cell *cell)
{
    input->cell = cell;
    input->lookup.cell = cell ? cell->name : NULL;
    input->lookup.matrix = cell && cell->matrix->members.count ? cell->matrix : NULL;
}

static bool ask_history(struct invocation *invocation, struct bisect_input *input,
                        const char **good, const char **bad, struct error *error)
{
    struct arena *arena = invocation->arena;
    struct known_break found;
    if (!lookup_break(arena, &input->lookup, &found, error))
        return error_wrap(error, "give %s",
                          *good         ? "--cell NAME"
                          : input->cell ? "--good COMMIT"
                                        : "--good COMMIT and --cell NAME");
    terminal_print(&invocation->terminal, STYLE_PLAIN, "%s\n", found.story);
    if (!input->cell)
        know_cell(input,
                  choose_one(arena, &input->project, &input->project.cells, found.cell, error));
    if (!input->cell || *good)
        return input->cell;
    *good = found.good;
    *bad = *bad ?: found.bad;
    if (text_equal(*good, *bad))
        return error_set(error, STATUS_USAGE,
                         "both runs were of one commit, so there is nothing to bisect; "
                         "`gridci report` shows what else changed");
    return (checkout_commit(input->checkout, found.good) &&
            checkout_commit(input->checkout, found.bad)) ||
           error_set(error, STATUS_USAGE, "this clone lacks those commits; fetch them first");
}

static bool load_range(struct invocation *invocation, struct bisect_input *input, const char *good,
                       const char *bad, struct error *error)
{
    const struct checkout *checkout = input->checkout;
    if (!range_load(checkout, good, bad, &input->range, error))
        return checkout_is_shallow(checkout) &&
               error_wrap(error, "this clone is shallow, so try `git fetch --unshallow`");
    input->question.good = range_good(&input->range);
    input->question.bad = range_bad(&input->range);
    bool descends = text_equal(input->question.good, checkout_commit(checkout, good));
    if (input->range.commits.count < 2)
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

static bool read_options(struct invocation *invocation, struct bisect_input *input,
                         struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct question *question = &input->question;
    const char *sent = request_make(invocation, input->folder, error);
    question->tests = options->tests;
    question->metric = options->metric;
    question->cell =
        input->project.path ? choose_argument(arena, &input->project, input->cell) : NULL;
    question->options = !sent ? NULL
                        : !*sent
                            ? value_map(arena)
                            : json_parse(arena, sent, strlen(sent), (struct position){0}, error);
    return question->options && field_count(arena, value_string(arena, options->repeat), "--repeat",
                                            1, MOST_ATTEMPTS, &question->attempts, error);
}

bool bisect_read_input(struct invocation *invocation, struct bisect_input *input,
                       struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    const char *good = options->good, *bad = options->bad;
    if (options->as && !options->after_dashes.count)
        return error_set(error, STATUS_USAGE, "--as needs a command after --");
    if (!load_project(invocation, input, error) ||
        !checkout_open(arena, input->folder, input->checkout, error))
        return false;
    input->lookup = (struct lookup){
        .database =
            options->db
                ?: path_to_display(path_join(arena, input->folder, ".gridci/" HISTORY_FILE)),
        .branch = checkout_branch(input->checkout),
        .tests = options->tests,
        .metric = options->metric,
    };
    know_cell(input, input->cell);
    return ((good && input->cell) || ask_history(invocation, input, &good, &bad, error)) &&
           load_range(invocation, input, good, bad ?: "HEAD", error) &&
           read_options(invocation, input, error);
}
