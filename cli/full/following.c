#include "cli/full/following.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/core/request.h"
#include "matrix/expr/field.h"
#include "orchestrator/dispatch/collect.h"
#include "orchestrator/dispatch/locate.h"
#include "orchestrator/dispatch/output.h"
#include "orchestrator/dispatch/send.h"
#include "orchestrator/github/contract.h"
#include "orchestrator/report/output/publish.h"
#include "runners/output/folder.h"

enum {
    DEFAULT_POLL = 5,
    WORKTREE_POLL = 1, /* somebody is waiting */
    TRIES = 20,        /* with the usual pauses, an outage of about a quarter of an hour */
    NOTABLE_PAUSE = 5,
};

static void report_pause(void *owner, const char *reason, double seconds)
{
    SCOPED_ARENA(scratch);
    struct view *view = owner;
    if (view->verbose || seconds >= NOTABLE_PAUSE)
        view_print_line(view, STYLE_DIM, "%s; trying again in %s", reason,
                        duration_text(&scratch, seconds));
}

/* There need be none: anyone's workflow can be followed, from anywhere. */
static bool read_project(struct following *following, struct error *error)
{
    struct arena *arena = following->invocation->arena;
    const struct options *options = &following->invocation->options;
    const char *path = options->config ?: project_find(arena);
    struct project project = {.folder = path_absolute(arena, ".")};
    if (path &&
        !project_load(arena, path, &(struct project_options){options->settings}, &project, error))
        return false;
    following->settings = project.cells.count
                              ? project.cells.items[0].settings
                              : cell_without_project(arena, &options->settings).settings;
    following->folder = project.folder;
    following->project = project;
    return true;
}

bool following_connect(struct following *following, const char *repository, struct error *error)
{
    struct invocation *invocation = following->invocation;
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct follower *follower = &following->follower;
    *follower = (struct follower){
        .state = {arena, &following->github, &following->settings, &options->settings},
        .record = {arena},
        .view = {&invocation->terminal, options->verbose},
        .poll = options->worktree ? WORKTREE_POLL : DEFAULT_POLL,
        .no_wait = options->no_wait,
    };
    struct value *poll = value_string(arena, options->poll);
    poll->at.file = "--poll";
    if (!field_duration(arena, poll, "poll", &follower->poll, error) ||
        !read_project(following, error))
        return false;

    struct github *github = &following->github;
    *github = (struct github){
        .loop = &following->loop,
        .owner = &follower->view,
        .on_pause = report_pause,
        .tries = TRIES,
        .first_pause = options->poll ? fmin(follower->poll / DEFAULT_POLL, 1) : 1,
    };
    return github_find_site(arena, repository, following->folder, &github->site, error) &&
           github_require_repository(&github->site, error) && loop_open(&following->loop, error) &&
           github_open(github, error) &&
           (following->records = folder_private(arena, following->folder, "dispatches", error));
}

/* The folder for the report; the artifacts go in one below it. */
static const char *choose_folder(struct following *following, const char *out, struct error *error)
{
    struct arena *arena = following->invocation->arena;
    struct run_state *state = &following->follower.state;
    const char *own = arena_format(arena, "runs/%" PRId64, run_state_first_run(state)->id);
    const char *folder = out ?: folder_private(arena, following->folder, own, error);
    state->folder = folder ? path_join(arena, folder, "artifacts") : NULL;
    return folder;
}

/* `report` may be NULL. */
static bool print_json(struct following *following, const struct value *report, struct error *error)
{
    struct arena *arena = following->invocation->arena;
    const struct run_state *state = &following->follower.state;
    if (!following->invocation->options.json)
        return true;
    struct value *document = report ? value_copy(arena, report) : value_map(arena);
    if (!report)
        value_put_number(arena, document, "format", 1);
    value_put(arena, document, "github",
              state->runs.count ? view_to_value(arena, state) : &value_null);
    return command_print_json(document, error);
}

/* The required check's own verdict, whatever other jobs did, and whichever artifacts have expired.
 */
static enum status status_of_check(const struct run_state *state, enum status of_run)
{
    array_each (entry, &state->entries)
        if (entry_is(state, *entry, CONTRACT_JOB_VERDICT) && (*entry)->tries.count &&
            text_equal(entry_last_try(*entry)->job.conclusion, "success"))
            return STATUS_PASSED;
    return of_run == STATUS_PASSED ? STATUS_FAILED : of_run;
}

static bool report(struct following *following, const char *folder, struct error *error)
{
    struct invocation *invocation = following->invocation;
    const struct options *options = &invocation->options;
    struct follower *follower = &following->follower;
    struct matrix_run run = {.arena = invocation->arena};
    struct publication publication = {
        .project_folder = following->folder,
        .config = invocation->options.config,
        .database = invocation->options.db,
        .folder = folder,
        .retention = {&following->project, .options = &invocation->options.settings},
        .terminal = &invocation->terminal,
    };
    view_print(&follower->view, &follower->state);
    collect_run(&follower->state, &run);
    output_print(&run, options->verbose, options->verbose || options->after_dashes.count,
                 &invocation->terminal);
    view_print_line(&follower->view, STYLE_PLAIN, "%s", "");
    if (!report_publish(&run, &publication, error))
        return false;
    dispatch_record_discard(&follower->record);
    enum status status = matrix_run_status(&run);
    invocation->status =
        (int)(invocation->options.original ? status_of_check(&follower->state, status) : status);
    return print_json(following, publication.document, error);
}

static void print_how_to_resume(struct following *following)
{
    struct invocation *invocation = following->invocation;
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct follower *follower = &following->follower;
    if (!follower->state.runs.count) {
        if (follower->record.folder)
            view_print_line(
                &follower->view, STYLE_PLAIN,
                "The run may have started. The same command looks for it before it sends another");
        return;
    }
    const char *valued[][2] = {{"--repo", options->repo},
                               {"--config", options->config},
                               {"--out", options->out},
                               {"--db", options->db}};
    SCOPED_BUFFER(line);
    buffer_format(&line, "%s watch %s", text_shell_quote(arena, invocation->program),
                  options->operands.count && locate_repository(arena, options->operands.items[0])
                      ? text_shell_quote(arena, options->operands.items[0])
                      : arena_format(arena, "%" PRId64, run_state_first_run(&follower->state)->id));
    for (size_t i = 0; i < COUNT_OF(valued); i++)
        if (valued[i][1])
            buffer_format(&line, " %s %s", valued[i][0], text_shell_quote(arena, valued[i][1]));
    array_each (given, &options->given)
        if (given->is_setting && given->commands & FOR_WATCH)
            buffer_format(&line, " --%s %s", given->name, text_shell_quote(arena, given->text));
    view_print_line(&follower->view, STYLE_PLAIN, "To follow it: %s%s", line.bytes,
                    options->retry ? " --retry" : "");
    if (!run_state_has_ended(&follower->state))
        view_print_line(&follower->view, STYLE_PLAIN, "To cancel it: %s --cancel", line.bytes);
}

static bool follow_and_report(struct following *following, following_start *start,
                              struct error *error)
{
    struct follower *follower = &following->follower;
    if (!start(following, error))
        return false;
    if (!follower->state.runs.count)
        return print_json(following, NULL, error);
    const char *folder = choose_folder(following, following->invocation->options.out, error);
    if (!folder || !follow_to_end(follower, error))
        return false;
    if (!follower->no_wait)
        return report(following, folder, error);

    view_print(&follower->view, &follower->state);
    print_how_to_resume(following);
    follower->record.left = true;
    temporary_leave(&following->branch);
    return (!follower->record.folder || dispatch_record_save(&follower->record, error)) &&
           print_json(following, NULL, error);
}

static bool detach(struct following *following, struct error *error)
{
    struct follower *follower = &following->follower;
    following->invocation->status = STATUS_SIGNAL + following->loop.stop_signal;
    following->loop.stop_requests = 0; /* a further one ends the cancelling too */
    if (following->cancel_on_stop && follower->record.folder) {
        if (follow_cancel(follower, error)) {
            dispatch_record_discard(&follower->record);
            return print_json(following, NULL, error);
        }
        view_print_line(&follower->view, STYLE_RED, "Cannot cancel: %s", error->message);
    }
    bool cancelled = false;
    array_each (run, &follower->state.runs)
        cancelled |= (*run)->cancel_sent;
    if (follower->state.runs.count)
        view_print_line(&follower->view, STYLE_YELLOW, "Detached; %s",
                        cancelled ? "GitHub goes on cancelling" : "nothing was cancelled");
    print_how_to_resume(following);
    return print_json(following, NULL, error);
}

/* Whether the same command, given again, would have nothing to pick up. */
static bool cannot_be_resumed(const struct follower *follower, const struct error *error)
{
    if (!follower->record.folder || error->cause == SEND_AMBIGUOUS)
        return true;
    return !follower->state.runs.count &&
           follower->record.dispatches.items[0]->state == DISPATCH_NEW;
}

/* Nobody can pick up a run of the working tree, whose branch goes with this process. */
static bool abandon(struct following *following, struct error *error)
{
    int signal = following->loop.stop_signal;
    dispatch_record_discard(&following->follower.record);
    if (signal)
        following->invocation->status = STATUS_SIGNAL + signal;
    return signal && print_json(following, NULL, error);
}

bool following_run(struct invocation *invocation, const char *repository, following_start *start,
                   struct error *error)
{
    struct following following = {.invocation = invocation};
    struct follower *follower = &following.follower;
    bool connected = following_connect(&following, repository, error);
    bool done = connected && follow_and_report(&following, start, error);
    if (!done && cannot_be_resumed(follower, error))
        dispatch_record_discard(&follower->record);
    if (!done && following.branch.name)
        done = abandon(&following, error);
    else if (!done && following.loop.stop_signal)
        done = detach(&following, error);
    else if (!done && error->cause != SEND_AMBIGUOUS)
        print_how_to_resume(&following);
    following.loop.stop_requests = 0;
    temporary_remove(follower, &following.branch);
    if (connected && !following.loop.stop_signal)
        temporary_sweep(follower, following.folder);
    dispatch_record_close(&follower->record);
    github_close(&following.github);
    return done;
}

static bool look_once(struct following *following, const char *name, struct matrix_run *run,
                      struct error *error)
{
    struct follower *follower = &following->follower;
    struct run_query query = {name, following->invocation->options.workflow, following->folder};
    const struct value *json = locate_run(follower, &query, error);
    if (!json)
        return false;
    run_state_add_run(&follower->state, github_number(json, "id"));
    if (!choose_folder(following, NULL, error) || !follow_to_end(follower, error))
        return false;
    collect_run(&follower->state, run);
    return true;
}

bool request_fetch_run(struct invocation *invocation, const char *name, struct matrix_run *run,
                       struct error *error)
{
    struct following following = {.invocation = invocation};
    struct terminal terminal = terminal_open(STDERR_FILENO);
    const char *repository = locate_repository(invocation->arena, name) ?: invocation->options.repo;
    bool fetched = following_connect(&following, repository, error);
    following.follower.view = (struct view){&terminal};
    following.follower.no_wait = true;
    fetched = fetched && look_once(&following, name, run, error);
    if (!fetched && following.loop.stop_signal)
        error->status = STATUS_SIGNAL + following.loop.stop_signal;
    github_close(&following.github);
    terminal_close(&terminal);
    return fetched;
}
