/* `kernels`: gridci's own kernel tests, as the supervisor sees them. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "device/executor.h"
#include "matrix/expr/field.h"
#include "runners/output/metrics.h"
#include "runners/suites/kernels/children.h"
#include "runners/suites/kernels/compile/cache.h"
#include "runners/suites/kernels/supervisor/catalogue.h"

#define DEFAULT_CACHE_SIZE 0x1p30

/* A small case takes less time than a request does, so a worker is kept supplied. */
enum { MOST_REQUESTS_HELD = 64 };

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

/* NULL if it is unset or empty. */
static const char *variable(const struct suite_run *suite, const char *name)
{
    const char *text = environment_get(&suite->environment, name);
    return text && *text ? text : NULL;
}

static bool read_seed(struct suite_run *suite, double *seed, struct error *error)
{
    const char *text = variable(suite, "GRIDCI_SEED");
    if (!text)
        return true;
    if (text_equal(text, "random")) {
        *seed = suite_use_seed(suite);
        suite_note(suite, "suite '%s' has GRIDCI_SEED=%.0f", suite->suite->name, *seed);
        return true;
    }
    *seed = strtod(text, NULL);
    return (!text[strspn(text, "0123456789")] && *seed <= UINT32_MAX) ||
           error_set(error, STATUS_USAGE,
                     "GRIDCI_SEED is '%s'; it must be a whole number up to %u, or random", text,
                     UINT32_MAX);
}

static bool find_cache(struct suite_run *suite, struct catalogue *catalogue, struct error *error)
{
    struct arena *arena = suite->arena;
    struct value *size = value_string(arena, variable(suite, "GRIDCI_CACHE_SIZE"));
    size->at = (struct position){"the environment"};
    catalogue->cache_size = DEFAULT_CACHE_SIZE;
    if (size->text && !field_size(arena, size, "GRIDCI_CACHE_SIZE", &catalogue->cache_size, error))
        return false;
    const char *folder = variable(suite, "GRIDCI_CACHE");
    if (!folder && !(folder = suite_private_path(suite, "cache", error)))
        return false;
    catalogue->cache = path_absolute(arena, folder);
    return true;
}

static struct value *common_request(struct arena *arena, const struct suite *given,
                                    const char *cache)
{
    struct strings defines = {0};
    for (size_t i = 0; given->defines && i < given->defines->members.count; i++) {
        const struct member *define = &given->defines->members.items[i];
        array_push(arena, &defines, arena_format(arena, "%s=%s", define->key, define->value->text));
    }
    struct value *request = value_map(arena);
    value_put_text(arena, request, "cache", cache);
    value_put(arena, request, "defines", value_from_strings(arena, &defines));
    value_put(arena, request, "include", value_from_strings(arena, &given->include));
    value_put(arena, request, "flags", value_from_strings(arena, &given->flags));
    value_put(arena, request, "libraries", value_from_strings(arena, &given->libraries));
    value_put_number(arena, request, "compiler", given->settings.compiler);
    return request;
}

/* Opening a GPU takes as long as a compile, so a worker starts on it at once. */
static const struct health *open_devices(struct suite_run *suite, struct catalogue *catalogue)
{
    if (suite->only_listing || suite->sanitized)
        return suite_devices(suite);
    if (catalogue->kind == DEVICE_AUTO)
        catalogue->kind = DEVICE_CUDA; /* the likeliest */
    return suite_devices_with_worker(suite, catalogue->kind);
}

/* What a binary is good for. OpenCL's "architecture" is only a version, so there it is a model. */
static const char *target_of(enum device_kind kind, const struct device *device)
{
    return kind == DEVICE_OPENCL || kind == DEVICE_XPU ? device->name : device->architecture;
}

/* Kernels are compiled for the first device, and would not load on a different one. */
static void choose_devices(struct suite_run *suite, struct catalogue *catalogue,
                           const struct devices *devices)
{
    const char *wanted = target_of(catalogue->kind, &devices->items[0]);
    catalogue->architecture = devices->items[0].architecture;
    array_each (device, devices) {
        const char *target = target_of(catalogue->kind, device);
        if (text_equal(target, wanted)) {
            catalogue->device_count++;
            continue;
        }
        suite->avoided_devices |= (device_set)1 << device->index;
        suite_note(suite, "suite '%s' is compiled for %s, so it does not use device %d (%s)",
                   suite->suite->name, wanted, device->index, target);
    }
}

/* False if there are none, which has halted the run. */
static bool find_devices(struct suite_run *suite, struct catalogue *catalogue)
{
    const struct health *health =
        catalogue->kind == DEVICE_CPU ? NULL : open_devices(suite, catalogue);
    if (health)
        catalogue->kind = health->kind;
    if (catalogue->kind == DEVICE_CPU) {
        catalogue->architecture = "cpu";
        catalogue->device_count = 1;
    } else if (health && health->devices.count) {
        choose_devices(suite, catalogue, &health->devices);
    }
    return catalogue->device_count != 0;
}

static bool list(struct suite_run *suite, struct error *error)
{
    struct arena *arena = suite->arena;
    struct catalogue *catalogue = suite->state = arena_new(arena, struct catalogue);
    catalogue->kind = suite->settings->device;
    if (!read_seed(suite, &catalogue->seed, error) || !find_cache(suite, catalogue, error))
        return false;
    if (!find_devices(suite, catalogue))
        return true;
    if (!executor_named(device_kind_names[catalogue->kind], error))
        return false;
    suite->most_lead = suite->sanitized ? 1 : MOST_REQUESTS_HELD;

    catalogue->common = common_request(arena, suite->suite, catalogue->cache);
    catalogue_list(suite);
    catalogue_build(suite);
    if (catalogue->kind != DEVICE_CPU)
        workers_begin(&catalogue->workers, suite, catalogue->device_count);
    for (size_t i = 0; suite->sanitized && i < suite->jobs.count; i++)
        suite->jobs.items[i]->program = suite->jobs.items[i];
    return true;
}

static bool start(struct worker *worker, struct error *error)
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

static const struct value *request(struct worker *worker, struct arena *arena, struct job *job)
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

static void hear(struct worker *worker, const struct value *message)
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

static void judge(struct worker *worker, const struct process_end *end, struct ending *ending)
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

static void finish(struct suite_run *suite)
{
    const struct catalogue *catalogue = suite->state;
    if (catalogue->cache_has_grown)
        cache_trim(catalogue->cache, catalogue->cache_size);
}

/* C files can only be kernel tests, unless one is an executable script. */
static bool from_command(struct arena *arena, const struct strings *words, bool insisted,
                         struct suite *suite)
{
    (void)arena;
    array_each (word, words)
        if (!insisted && (!text_ends_with(*word, ".c") || file_is_program(*word)))
            return false;
    suite->subjects = *words;
    return true;
}

const struct suite_kind kernels_kind = {
    .name = "kernels",
    .feeding = FEED_STREAM,
    .parallel = true,
    .has_own_guards = true,
    .from_command = from_command,
    .list = list,
    .start = start,
    .request = request,
    .hear = hear,
    .judge = judge,
    .finish = finish,
};
