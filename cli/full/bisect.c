/* gridci bisect */
#include "cli/full/bisect.h"

#include "base/text.h"
#include "cli/full/following.h"
#include "matrix/expr/field.h"
#include "orchestrator/bisect/answer.h"
#include "runners/output/folder.h"

enum { DEFAULT_JOBS = 3, MOST_JOBS = 32 };

/* The commits are named to the workflow, so any branch that has it will do. */
static const char *choose_ref(struct following *following, const struct bisect_input *input,
                              struct error *error)
{
    struct arena *arena = following->invocation->arena;
    struct github *github = &following->github;
    const char *branch = checkout_branch(input->checkout);
    struct remote remote;
    if (checkout_remote(input->checkout, &remote) &&
        strcasecmp(remote.repository ?: "", github->site.repository) == 0) {
        if (!checkout_is_pushed(input->checkout, &remote, input->question.bad))
            view_print_line(
                &following->follower.view, STYLE_YELLOW,
                "No branch of %s has %.7s, and the runners can test only what is pushed",
                remote.name, input->question.bad);
        if (branch && checkout_full_ref(input->checkout, arena_format(arena, "refs/remotes/%s/%s",
                                                                      remote.name, branch)))
            return branch;
    }
    const struct value *repository =
        github_get(github, arena, github_path(github, arena, "%s", ""), error);
    return repository ? value_get_text(repository, "default_branch", "main") : NULL;
}

static struct prober *make_remote_prober(struct invocation *invocation,
                                         const struct bisect_input *input,
                                         struct following *following, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct spec_request request = {input->folder, options->workflow, options->ref, options->inputs};
    int jobs = DEFAULT_JOBS;
    array_each (cell, &input->project.cells)
        if (cell->matrix == input->cell->matrix)
            array_push(arena, &request.cells, project_cell_slug(arena, &input->project, cell));
    if (!request.cells.count)
        error_set(error, STATUS_USAGE, "the matrix has no cell %s, so it can run only with --local",
                  input->question.cell);
    else if (!field_count(arena, value_string(arena, options->jobs), "--jobs", 1, MOST_JOBS, &jobs,
                          error))
        return NULL;
    else if (!following_connect(following, options->repo, error))
        error_wrap(error, "without --local, the CI's runners test the commits");
    else if (request.ref || (request.ref = choose_ref(following, input, error)))
        return prober_remote(arena, &input->question,
                             (struct remote_runs){&following->follower, request, (size_t)jobs});
    return NULL;
}

static struct prober *make_local_prober(struct invocation *invocation,
                                        const struct bisect_input *input,
                                        struct supervisor *supervisor, struct error *error)
{
    const struct options *options = &invocation->options;
    struct local_runs runs = {
        .supervisor = supervisor,
        .terminal = &invocation->terminal,
        .verbose = options->verbose,
        .root = input->checkout->root,
        .folder = input->folder,
        .project_file = input->project.path,
        .event = options->event,
        .inputs = options->inputs,
        .command = options->after_dashes,
        .machine_retries = input->cell->settings.machine_retries,
    };
    return guardian_start(invocation->arena, supervisor, error)
               ? prober_local(invocation->arena, &input->question, runs)
               : NULL;
}

static void announce(struct invocation *invocation, const struct bisect_input *input,
                     const struct bisection *bisection, const char *repository)
{
    struct arena *arena = invocation->arena;
    const struct question *question = &input->question;
    size_t count = input->range.commits.count - 1;
    terminal_print(&invocation->terminal, STYLE_PLAIN, "%s %zu commit%s, %.7s..%.7s, %s%s\n",
                   bisection->progress->probes.count ? "Resuming the bisection of" : "Bisecting",
                   count, text_plural(count), question->good, question->bad,
                   question->cell ? arena_format(arena, "as %s ", input->cell->name) : "",
                   repository ? arena_format(arena, "in %s, %zu at a time", repository,
                                             bisection->prober->width)
                              : "on this machine");
}

static bool has_faulted_suspect(const struct bisection *bisection)
{
    array_each (commit, &bisection->suspects) {
        const struct probe *probe = bisection_summarize(bisection, commit->id).last;
        if (probe && probe->state == PROBE_FAULTED)
            return true;
    }
    return false;
}

/* Ends that are alike say nothing of the commits if they ran another's code. */
static const char *find_foreign_file(const struct bisection *bisection, bool good_is_lost)
{
    const char *ends[] = {bisection->question->good, bisection->question->bad};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const struct probe *probe = bisection_summarize(bisection, ends[i]).last;
        if (probe && probe->foreign_file && (good_is_lost || bisection->state == SEARCH_BAD_PASSES))
            return probe->foreign_file;
    }
    return NULL;
}

/* Other set-ups are not run in the user's checkout, as they would build there. */
static bool installs(const struct cell *cell)
{
    array_each (step, &cell->setup)
        if (strstr(step->script, "install") || strstr(step->script, "develop") ||
            strstr(step->script, "sync"))
            return true;
    return false;
}

static void restore_install(struct terminal *terminal, struct prober *prober)
{
    struct error error;
    if (!prober_local_restore(prober, &error))
        terminal_print(terminal, STYLE_YELLOW,
                       "What `setup` installs may still be another commit's (%s); run `gridci "
                       "test` to install yours\n",
                       error.message);
}

static bool conclude(struct invocation *invocation, const struct bisect_input *input,
                     struct bisection *bisection, struct error *error)
{
    struct progress *progress = bisection->progress;
    struct commit_summary good = bisection_summarize(bisection, input->question.good);
    bool good_is_lost = bisection->state == SEARCH_GOOD_FAILS || !counts_total(good.verdict.counts);
    const char *foreign_file = find_foreign_file(bisection, good_is_lost);
    progress->finished = !has_faulted_suspect(bisection);
    if (!progress_save(progress, error))
        return false;
    if (foreign_file)
        return error_set(error, STATUS_USAGE,
                         "the ends cannot be told apart, as they run %s, which is not their own; "
                         "have `setup` build or install the project within its own folder",
                         foreign_file);

    struct known_pass since = {0};
    if (good_is_lost)
        since = lookup_pass(invocation->arena, &input->lookup, &bisection->symptom, good.last);
    answer_print(bisection, &since);
    if (invocation->options.local && good_is_lost)
        terminal_print(
            &invocation->terminal, STYLE_DIM,
            "Each commit runs in a new checkout, without the files that git does not track\n");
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
            command_print_json(answer_to_value(bisection, &(struct known_pass){0}), error)) &&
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
static bool open_progress(struct invocation *invocation, const struct bisect_input *input,
                          const char *repository, struct progress *progress, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct value *key = question_to_value(arena, &input->question);
    value_put_text(arena, key, "project", project_name(arena, options->config));
    value_put_text(arena, key, "repository", repository);
    value_put_text(arena, key, "event", options->event);
    value_put_text(arena, key, "workflow", options->workflow);
    value_put(arena, key, "inputs", value_from_strings(arena, &options->inputs));
    const char *root = folder_private(arena, input->folder, "bisect", error);
    return root && progress_open(arena, root, key, progress, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
    SCOPED_CHECKOUT(checkout);
    struct bisect_input input = {&checkout};
    if (!check_options(&invocation->options, error) ||
        !bisect_read_input(invocation, &input, error))
        return false;

    bool local = invocation->options.local;
    struct supervisor supervisor;
    struct following following = {.invocation = invocation};
    const struct loop *loop = local ? &supervisor.loop : &following.loop;
    struct prober *prober = local ? make_local_prober(invocation, &input, &supervisor, error)
                                  : make_remote_prober(invocation, &input, &following, error);
    const char *repository = following.github.site.repository;
    struct progress progress = {0};
    struct bisection bisection = {invocation->arena, &checkout, &input.question,
                                  &progress,         prober,    &invocation->terminal};
    bool done = prober && open_progress(invocation, &input, repository, &progress, error);
    if (done) {
        announce(invocation, &input, &bisection, repository);
        done = bisect(&bisection, &input.range, error)
                   ? conclude(invocation, &input, &bisection, error)
                   : stop(invocation, &bisection, loop->stop_signal, error);
        if (local && installs(input.cell))
            restore_install(&invocation->terminal, prober);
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
