/* gridci bisect */
#include "cli/full/bisect.h"

#include "base/text.h"
#include "cli/full/following.h"
#include "matrix/expr/field.h"
#include "orchestrator/bisect/answer.h"
#include "runners/output/folder.h"

enum { DEFAULT_JOBS = 3, MOST_JOBS = 32 };

/* The commits are named to the workflow, so any branch that has it will do. */
static const char *choose_ref(struct following *following, const struct asking *asking,
                              struct error *error)
{
    struct arena *arena = following->invocation->arena;
    struct github *github = &following->github;
    const char *branch = checkout_branch(asking->checkout);
    struct remote remote;
    if (checkout_remote(asking->checkout, &remote) &&
        strcasecmp(remote.repository ?: "", github->site.repository) == 0) {
        if (!checkout_is_pushed(asking->checkout, &remote, asking->question.bad))
            view_print_line(
                &following->follower.view, STYLE_YELLOW,
                "No branch of %s has %.7s, and the runners can test only what is pushed",
                remote.name, asking->question.bad);
        if (branch && checkout_full_ref(asking->checkout, arena_format(arena, "refs/remotes/%s/%s",
                                                                       remote.name, branch)))
            return branch;
    }
    const struct value *repository =
        github_get(github, arena, github_path(github, arena, "%s", ""), error);
    return repository ? value_get_text(repository, "default_branch", "main") : NULL;
}

static struct prober *go_remote(struct invocation *invocation, const struct asking *asking,
                                struct following *following, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct spec_request request = {asking->folder, options->workflow, options->ref,
                                   options->inputs};
    int jobs = DEFAULT_JOBS;
    array_each (cell, &asking->project.cells)
        if (cell->matrix == asking->cell->matrix)
            array_push(arena, &request.cells, project_cell_slug(arena, &asking->project, cell));
    if (!request.cells.count)
        error_set(error, STATUS_USAGE, "the matrix has no cell %s, so it can run only with --local",
                  asking->question.cell);
    else if (!field_count(arena, value_string(arena, options->jobs), "--jobs", 1, MOST_JOBS, &jobs,
                          error))
        return NULL;
    else if (!following_connect(following, options->repo, error))
        error_wrap(error, "without --local, the CI's runners test the commits");
    else if (request.ref || (request.ref = choose_ref(following, asking, error)))
        return prober_remote(arena, &asking->question,
                             (struct remote_runs){&following->follower, request, (size_t)jobs});
    return NULL;
}

static struct prober *stay_here(struct invocation *invocation, const struct asking *asking,
                                struct supervisor *supervisor, struct error *error)
{
    const struct options *options = &invocation->options;
    struct here here = {
        .supervisor = supervisor,
        .terminal = &invocation->terminal,
        .verbose = options->verbose,
        .root = asking->checkout->root,
        .folder = asking->folder,
        .project_file = asking->project.path,
        .event = options->event,
        .inputs = options->inputs,
        .machine_retries = asking->cell->settings.machine_retries,
    };
    return guardian_start(invocation->arena, supervisor, error)
               ? prober_here(invocation->arena, &asking->question, here)
               : NULL;
}

static void announce(struct invocation *invocation, const struct asking *asking,
                     const struct bisection *bisection, const char *repository)
{
    struct arena *arena = invocation->arena;
    const struct question *question = &asking->question;
    size_t count = asking->range.commits.count - 1;
    terminal_print(&invocation->terminal, STYLE_PLAIN, "%s %zu commit%s, %.7s..%.7s, %s%s\n",
                   bisection->progress->probes.count ? "Resuming the bisection of" : "Bisecting",
                   count, text_plural(count), question->good, question->bad,
                   question->cell ? arena_format(arena, "as %s ", asking->cell->name) : "",
                   repository ? arena_format(arena, "in %s, %zu at a time", repository,
                                             bisection->prober->width)
                              : "on this machine");
}

static bool has_faulted_suspect(const struct bisection *bisection)
{
    array_each (commit, &bisection->suspects) {
        const struct probe *probe = bisection_standing(bisection, commit->id).last;
        if (probe && probe->state == PROBE_FAULTED)
            return true;
    }
    return false;
}

/* Ends that are alike say nothing of the commits if they ran another's code. */
static const char *find_stray(const struct bisection *bisection, bool good_is_lost)
{
    const char *ends[] = {bisection->question->good, bisection->question->bad};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const struct probe *probe = bisection_standing(bisection, ends[i]).last;
        if (probe && probe->stray && (good_is_lost || bisection->state == SEARCH_BAD_PASSES))
            return probe->stray;
    }
    return NULL;
}

static void tell_of_checkouts(struct terminal *terminal, const struct cell *cell, bool good_is_lost)
{
    bool installs = false;
    array_each (step, &cell->setup)
        installs |= strstr(step->script, "install") != NULL;
    if (good_is_lost)
        terminal_print(
            terminal, STYLE_DIM,
            "Each commit runs in a new checkout, without the files that git does not track\n");
    if (installs)
        terminal_print(terminal, STYLE_YELLOW,
                       "What `setup` installs outside the project is now another commit's; `gridci "
                       "test` puts yours back\n");
}

static bool conclude(struct invocation *invocation, const struct asking *asking,
                     struct bisection *bisection, struct error *error)
{
    struct progress *progress = bisection->progress;
    struct standing good = bisection_standing(bisection, asking->question.good);
    bool good_is_lost = bisection->state == SEARCH_GOOD_FAILS || !counts_total(good.reading.counts);
    const char *stray = find_stray(bisection, good_is_lost);
    progress->finished = !has_faulted_suspect(bisection);
    if (!progress_save(progress, error))
        return false;
    if (stray)
        return error_set(error, STATUS_USAGE,
                         "the ends cannot be told apart, as they run %s, which is not their own; "
                         "have `setup` build or install the project within its own folder",
                         stray);

    struct past_pass since = {0};
    if (good_is_lost)
        since = past_find_pass(invocation->arena, &asking->past, &bisection->symptom, good.last);
    answer_print(bisection, &since);
    if (invocation->options.local)
        tell_of_checkouts(&invocation->terminal, asking->cell, good_is_lost);
    if (!progress->finished)
        terminal_print(&invocation->terminal, STYLE_PLAIN,
                       "The same command tries again where the machine failed\n");
    invocation->status = bisection->state == SEARCH_FOUND ? STATUS_PASSED
                         : progress->finished             ? STATUS_FAILED
                                                          : STATUS_MACHINE;
    return !invocation->options.json ||
           command_print_json(answer_to_value(bisection, &since), error);
}

static bool stop(struct invocation *invocation, const struct bisection *bisection, int signal,
                 struct error *error)
{
    size_t count = bisection->suspects.count;
    if (!signal && error->status == STATUS_USAGE)
        return false;
    terminal_print(&invocation->terminal, STYLE_YELLOW,
                   "Stopped with %zu commit%s left%s. The same command goes on from here\n", count,
                   text_plural(count),
                   signal && !invocation->options.local ? "; nothing was cancelled" : "");
    invocation->status = STATUS_SIGNAL + signal;
    return (!invocation->options.json ||
            command_print_json(answer_to_value(bisection, &(struct past_pass){0}), error)) &&
           signal;
}

static bool check_options(const struct options *options, struct error *error)
{
    const char *remote = options->jobs   ? "--jobs"
                         : options->repo ? "--repo"
                         : options->poll ? "--poll"
                         : options->ref  ? "--ref"
                                         : NULL;
    if (options->event && !options->local)
        return error_set(error, STATUS_USAGE, "--event goes with --local");
    if (options->metric && options->repeat)
        return error_set(
            error, STATUS_USAGE,
            "--metric measures for as long as --budget allows, so it takes no --repeat");
    if (settings_given(&options->settings, SETTING_AGAINST))
        return error_set(error, STATUS_USAGE,
                         "to bisect a slowdown give --metric, which compares with --good");
    return !options->local || !remote ||
           error_set(error, STATUS_USAGE,
                     "%s is for the CI's runners, so it cannot go with --local", remote);
}

/* `repository` is NULL for this machine. */
static bool open_progress(struct invocation *invocation, const struct asking *asking,
                          const char *repository, struct progress *progress, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct value *key = question_to_value(arena, &asking->question);
    value_put_text(arena, key, "project", project_name(arena, options->config));
    value_put_text(arena, key, "repository", repository);
    value_put_text(arena, key, "event", options->event);
    value_put_text(arena, key, "workflow", options->workflow);
    value_put(arena, key, "inputs", value_from_strings(arena, &options->inputs));
    const char *root = folder_private(arena, asking->folder, "bisect", error);
    return root && progress_open(arena, root, key, progress, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
    SCOPED_CHECKOUT(checkout);
    struct asking asking = {&checkout};
    if (!check_options(&invocation->options, error) || !bisect_ask(invocation, &asking, error))
        return false;

    bool local = invocation->options.local;
    struct supervisor supervisor;
    struct following following = {.invocation = invocation};
    const struct loop *loop = local ? &supervisor.loop : &following.loop;
    struct prober *prober = local ? stay_here(invocation, &asking, &supervisor, error)
                                  : go_remote(invocation, &asking, &following, error);
    const char *repository = following.github.site.repository;
    struct progress progress = {0};
    struct bisection bisection = {invocation->arena, &checkout, &asking.question,
                                  &progress,         prober,    &invocation->terminal};
    bool done = prober && open_progress(invocation, &asking, repository, &progress, error);
    if (done) {
        announce(invocation, &asking, &bisection, repository);
        done = bisect(&bisection, &asking.range, error)
                   ? conclude(invocation, &asking, &bisection, error)
                   : stop(invocation, &bisection, loop->stop_signal, error);
    }
    progress_close(&progress);
    github_close(&following.github);
    return done;
}

const struct cli_command bisect_command = {
    .name = "bisect",
    .bit = FOR_BISECT,
    .operands = "[-- COMMAND...]",
    .takes_dashes = true,
    .summary = "Finds the commit that broke a test or slowed it, on the CI's runners or here",
    .examples = "bisect --tests '*softmax*'\n"
                "bisect --good v1.2 --bad main --cell b200 --tests '*attention*'\n"
                "bisect --good main~40 --cell h100 --tests '*gemm*' --metric time\n"
                "bisect --local --good v1.2 -- pytest tests/test_scan.py",
    .run = run,
};
