/* gridci report */
#include "cli/full/report.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/dispatch/fetch.h"
#include "orchestrator/github/contract.h"
#include "orchestrator/history/history.h"
#include "orchestrator/history/import.h"
#include "orchestrator/history/masking.h"
#include "results/files.h"
#include "runners/output/folder.h"

#define NIGHTLY_WORKFLOW "gridci-nightly.yml"

static const char *const format_names[] = {"terminal", "json",     "markdown", "html",
                                           "timings",  "coverage", "cost",     NULL};

static bool check_options(struct reporting *job, struct error *error)
{
    const struct options *options = &job->invocation->options;
    const char *name = options->format ?: options->json ? "json" : "terminal";
    int format = text_index(name, format_names);
    if (format < 0)
        return error_choice(error, (struct position){.file = "--format"}, "format", name,
                            format_names);
    job->format = (enum format)format;
    if (options->json && format != FORMAT_JSON && format < FORMAT_TIMINGS)
        return error_set(error, STATUS_USAGE, "--json and --format %s do not go together", name);
    if (options->compare.count && options->compare.count != 2)
        return error_set(error, STATUS_USAGE, "--compare takes two runs, as in: latest~7 latest");
    if (!options->fetch && (options->repo || options->workflow))
        return error_set(error, STATUS_USAGE, "--repo and --workflow go with --fetch");
    if (options->name && !options->imports.count)
        return error_set(error, STATUS_USAGE, "--name goes with --import");
    if (options->plan && !options->needs)
        return error_set(error, STATUS_USAGE, "--plan goes with --needs");
    bool page = format == FORMAT_HTML || options->out;
    if ((options->by || options->group) && format != FORMAT_COVERAGE && !page)
        return error_set(error, STATUS_USAGE,
                         "--by and --group go with --format coverage or the page");
    if (options->since && format != FORMAT_COST && !page)
        return error_set(error, STATUS_USAGE, "--since goes with --format cost or the page");
    if (options->base &&
        (options->compare.count || options->fetch || !(options->imports.count || options->needs)))
        return error_set(error, STATUS_USAGE,
                         "--base goes with --import, and not with --compare or --fetch");
    return true;
}

/* A project file is not needed. If there is one, the history lies beside it. */
static bool read_project(struct reporting *job, struct error *error)
{
    struct arena *arena = job->invocation->arena;
    const struct options *options = &job->invocation->options;
    const char *path = options->config ?: project_find(arena);
    bool loaded = path && project_load(arena, path, &(struct project_options){options->settings},
                                       &job->project, error);
    /* The required check has a verdict to give even if it was this file that failed the plan. */
    if (path && !loaded && !options->needs)
        return false;
    job->retention =
        (struct retention){loaded ? &job->project : NULL, path && !loaded, &options->settings};
    job->secrets = mask_find_secrets(arena, job->retention.project);
    job->project_folder = path ? path_folder(arena, path) : ".";
    return true;
}

static const char *history_path(const struct reporting *job)
{
    return job->invocation->options.db
               ?: path_join(job->invocation->arena, job->project_folder, ".gridci/" HISTORY_FILE);
}

static bool open_history(struct reporting *job, bool adding, struct error *error)
{
    const char *path = history_path(job);
    if (!adding && !file_exists(path))
        return error_set(error, STATUS_USAGE,
                         "there is no history at %s; `gridci run`, --import and --fetch start one",
                         path);
    if (!job->invocation->options.db &&
        !folder_private(job->invocation->arena, job->project_folder, HISTORY_FILE, error))
        return false;
    /* A read-only history with an older schema is migrated in memory. */
    return adding || access(path, W_OK) == 0 ? history_open(job->history, path, error)
                                             : history_open_copy(job->history, path, error);
}

static void report_pause(void *terminal, const char *reason, double seconds)
{
    SCOPED_ARENA(scratch);
    terminal_print(terminal, STYLE_DIM, "%s; trying again in %s\n", reason,
                   duration_text(&scratch, seconds));
}

/* Progress goes to stderr, as stdout has the report. */
static bool fetch_from_github(struct reporting *job, struct error *error)
{
    struct arena *arena = job->invocation->arena;
    const struct options *options = &job->invocation->options;
    struct terminal terminal = terminal_open(STDERR_FILENO);
    struct loop loop = {0};
    struct github github = {.loop = &loop, .owner = &terminal, .on_pause = report_pause};
    struct fetch fetch = {&github, options->workflow ?: NIGHTLY_WORKFLOW,
                          path_folder(arena, job->history->path), &job->secrets};
    bool fetched =
        github_find_site(arena, options->repo, job->project_folder, &github.site, error) &&
        github_require_repository(&github.site, error) && loop_open(&loop, error) &&
        github_open(&github, error) && fetch_runs(job->history, &fetch, error);
    if (fetched || fetch.taken)
        terminal_print(&terminal, STYLE_DIM, "Fetched %zu run%s of %s.\n", fetch.taken,
                       text_plural(fetch.taken), fetch.workflow);
    if (fetch.deferred)
        terminal_print(&terminal, STYLE_YELLOW,
                       "Stopped to stay within the rate limit; the next --fetch takes %zu more.\n",
                       fetch.deferred);
    if (!fetched && loop.stop_signal)
        error->status = STATUS_SIGNAL + loop.stop_signal;
    github_close(&github);
    terminal_close(&terminal);
    return fetched;
}

static bool read_needs(struct invocation *invocation, const char **needs, struct error *error)
{
    SCOPED_BUFFER(text);
    const char *plan = invocation->options.plan;
    if (**needs == '@') {
        if (!file_read(*needs + 1, SIZE_MAX, &text, error))
            return false;
        *needs = buffer_keep(&text, invocation->arena);
    }
    return !plan || contract_add_plan(invocation->arena, plan, needs, error);
}

/* A junit.xml in the --out folder may be one of the files that are imported. */
static bool check_junit_is_ours(struct arena *arena, const char *folder, struct error *error)
{
    const char *path = path_join(arena, folder, FOLDER_JUNIT);
    return !file_exists(path) || results_junit_is_of_a_report(folder) ||
           error_set(error, STATUS_USAGE,
                     "--out would replace %s, which no report wrote; name another folder", path);
}

static bool add_to_history(struct reporting *job, struct error *error)
{
    const struct options *options = &job->invocation->options;
    struct import import = {options->imports, options->name, options->needs, job->secrets};
    bool one_run = options->needs || options->base || (options->check && import.paths.count);
    if (one_run && options->out &&
        !check_junit_is_ours(job->invocation->arena, options->out, error))
        return false;
    if (options->needs && !read_needs(job->invocation, &import.needs, error))
        return false;
    if (options->fetch && !fetch_from_github(job, error))
        return false;
    if (one_run ? !import_one_run(job->history, &import, &job->imported, error)
                : import.paths.count && !import_runs(job->history, &import, error))
        return false;
    if (options->base)
        return true;
    database_begin(job->history, DATABASE_WRITE);
    retention_prune_history(job->history, &job->retention);
    retention_prune_runs(job->project_folder, &job->retention);
    return database_commit(job->history, error);
}

/* The history only explains a pull request's failures, so its errors fail no check. */
static bool report_on_pull_request(struct reporting *job, struct error *error)
{
    const char *path = history_path(job);
    if (file_exists(path)) {
        bool opened = history_open_copy(job->history, path, error);
        if (opened && add_to_history(job, error) && report_on_history(job, error))
            return true;
        if (opened && !job->history->failed)
            return false;
        struct terminal terminal = terminal_open(STDERR_FILENO);
        terminal_print(&terminal, STYLE_YELLOW, "warning: the history cannot be used: %s\n",
                       error->message);
        terminal_close(&terminal);
        database_close(job->history);
        job->imported = (struct matrix_run){.arena = job->invocation->arena};
    }
    return history_open(job->history, NULL, error) && add_to_history(job, error) &&
           report_on_history(job, error);
}

static bool report(struct invocation *invocation, struct error *error)
{
    SCOPED_DATABASE(history);
    const struct options *options = &invocation->options;
    struct reporting job = {invocation, .history = &history,
                            .imported = {.arena = invocation->arena}};
    bool adding = options->imports.count || options->needs || options->fetch;
    bool pruning = settings_given(&options->settings, SETTING_KEEP_LOGS);
    if (!check_options(&job, error) || !read_project(&job, error))
        return false;
    if (options->base)
        return report_on_pull_request(&job, error);
    return open_history(&job, adding, error) &&
           (!(adding || pruning) || add_to_history(&job, error)) && report_on_history(&job, error);
}

const struct cli_command report_command = {
    .name = "report",
    .bit = FOR_REPORT,
    .operands = "",
    .summary = "Shows the matrix over time: what broke, where, and since which commit",
    .examples = "report\n"
                "report --import results/ --format html > report.html\n"
                "report --fetch --repo acme/kernels\n"
                "report --compare latest~7 latest\n"
                "report --format coverage --by backend\n"
                "report --format cost --since 30d",
    .run = report,
};
