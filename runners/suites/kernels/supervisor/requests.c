#include "runners/suites/kernels/supervisor/requests.h"

#include "base/clock.h"
#include "base/os.h"
#include "base/path.h"
#include "runners/output/metrics.h"
#include "runners/suites/kernels/children.h"
#include "runners/suites/kernels/supervisor/catalogue.h"

/* A worker's state. */
struct progress {
    struct ARRAY_OF(struct sent_case {
        const struct job *job;
        const char *folder;
        bool is_next_case;
    }) sent;
    struct strings empty_folders; /* for reuse: making one is a third of a small case's time */
    size_t ended;                 /* how many of `sent` have ended */
    struct ending held;           /* the current case's provisional ending */
    bool holds;
    double since; /* when that case started */
};

bool requests_start_worker(struct worker *worker, struct error *error)
{
    const struct catalogue *catalogue = worker->suite->state;
    struct strings command = {0};
    array_push(&worker->arena, &command, os_program());
    array_push(&worker->arena, &command, KERNELS_WORK_COMMAND);
    array_push(&worker->arena, &command, device_kind_names[catalogue->kind]);
    worker->state = arena_new(&worker->arena, struct progress);
    if (!worker_spawn(worker, command.items, NULL, error))
        return false;
    worker_ready(worker);
    return true;
}

static struct value *describe_case(struct arena *arena, const struct kernel_case *kernel_case)
{
    struct value *kernels = value_list(arena);
    array_each (use, &kernel_case->kernels->bound) {
        struct value *where = value_map(arena);
        value_put_text(arena, where, "binary", use->module->binary);
        value_put_number(arena, where, "count", (double)use->module->entries.count);
        value_put_number(arena, where, "index", (double)use->index);
        value_append(arena, kernels, where);
    }
    struct value *map = value_map(arena);
    value_put_number(arena, map, "number", (double)kernel_case->number);
    value_put(arena, map, "kernels", kernels);
    return map;
}

/*
 * Whether a job can be sent as the next case of the one before it. The worker has nothing to load
 * for it and starts it at once, which saves two messages.
 */
static bool is_next_case(const struct job *before, const struct job *job)
{
    if (!before || before->settings != job->settings)
        return false;
    const struct kernel_case *earlier = before->detail;
    const struct kernel_case *later = job->detail;
    return earlier->test == later->test && earlier->kernels == later->kernels &&
           !later->test->timed;
}

static const struct value *describe_request(struct arena *arena, const struct sent_case *sent)
{
    const struct job *job = sent->job;
    const struct catalogue *catalogue = job->suite->state;
    const struct settings *settings = job->settings;
    const struct kernel_case *kernel_case = job->detail;
    const struct kernel_case *baseline = catalogue_baseline(kernel_case);
    if (sent->is_next_case) {
        struct value *next_case = value_map(arena);
        value_put_number(arena, next_case, "number", (double)kernel_case->number);
        value_put_text(arena, next_case, "folder", sent->folder);
        return next_case;
    }

    struct value *map = describe_case(arena, kernel_case);
    value_put_text(arena, map, "library", kernel_case->test->file->library);
    value_put_number(arena, map, "test", (double)kernel_case->test->index);
    value_put_text(arena, map, "folder", sent->folder);
    value_put_text(arena, map, "architecture", catalogue->architecture);
    if (baseline)
        value_put(arena, map, "baseline", describe_case(arena, baseline));
    if (catalogue->seed != 0)
        value_put_number(arena, map, "seed", catalogue->seed);
    if (!settings->guards)
        value_put_number(arena, map, "guards", 0);
    if (settings->relaunches)
        value_put_number(arena, map, "relaunches", settings->relaunches);
    if (kernel_case->test->devices > 1)
        value_put_number(arena, map, "devices", kernel_case->test->devices);
    value_put_flag(arena, map, "sanitized", job->suite->sanitized);
    return map;
}

/* Each case gets an empty folder of its own. */
static const char *take_folder(struct worker *worker, struct error *error)
{
    struct strings *empty = &((struct progress *)worker->state)->empty_folders;
    return empty->count ? empty->items[--empty->count]
                        : suite_make_folder(worker->suite, &worker->arena, error);
}

const struct value *requests_make(struct worker *worker, struct arena *arena, struct job *job)
{
    struct progress *progress = worker->state;
    struct error error;
    bool follows = progress->sent.count > progress->ended;
    struct sent_case sent = {
        job, take_folder(worker, &error),
        is_next_case(follows ? progress->sent.items[progress->sent.count - 1].job : NULL, job)};
    if (!sent.folder) {
        suite_fail(worker->suite, &error);
        return NULL;
    }
    array_push(&worker->arena, &progress->sent, sent);
    return describe_request(arena, &sent);
}

static void end_case(struct worker *worker, struct ending ending)
{
    SCOPED_ARENA(scratch);
    struct progress *progress = worker->state;
    const char *folder = progress->sent.items[progress->ended++].folder;
    ending.metrics = path_join(&scratch, folder, METRICS_FILE);
    struct job *job = worker_first_job(worker);
    worker_case_started(worker, job);
    worker_case_ended(worker, &ending);
    struct catalogue *catalogue = worker->suite->state;
    double now = clock_now();
    workers_note_case(&catalogue->workers, job, progress->since ? now - progress->since : 0);
    progress->since = now;
    if (suite_folder_is_untouched(folder))
        array_push(&worker->arena, &progress->empty_folders, folder);
    else
        suite_remove_folder(worker->suite, folder);
    progress->holds = progress->holds && worker_current_job(worker);
    if (progress->sent.items[progress->ended].is_next_case)
        worker_case_started(worker, worker_first_job(worker));
}

void requests_on_message(struct worker *worker, const struct value *message)
{
    struct progress *progress = worker->state;
    struct job *job = worker_first_job(worker);
    const char *file = value_get_text(message, "file", NULL);
    const char *why = value_get_text(message, "message", NULL);
    int outcome = helper_reported_outcome(message);
    if (!job || progress->ended == progress->sent.count)
        return;
    if (file) {
        job->file = arena_string(worker->suite->arena, file);
        job->line = (int)value_get_number(message, "line", 0);
    }
    struct ending ending = {{outcome, .message = why},
                            .damaged = value_get_flag(message, "damaged")};
    if (outcome < 0) {
        worker_case_started(worker, job);
        progress->since = clock_now();
    } else if (value_get_flag(message, "provisional")) {
        progress->holds = true;
        progress->held = ending;
        progress->held.attempt.message = why ? arena_string(&worker->arena, why) : NULL;
        progress->held.metrics =
            path_join(&worker->arena, progress->sent.items[progress->ended].folder, METRICS_FILE);
    } else {
        end_case(worker, ending);
    }
}

void requests_on_exit(struct worker *worker, const struct process_end *end, struct ending *ending)
{
    const struct progress *progress = worker->state;
    array_each (folder, &progress->empty_folders)
        suite_remove_folder(worker->suite, *folder);
    if (!progress->holds)
        return;
    ending->metrics = progress->held.metrics;
    if (worker->suite->sanitized ? !end->stopped && !end->wait_status
                                 : ending->attempt.outcome != OUTCOME_INTERRUPTED)
        ending->attempt = progress->held.attempt;
}
