/* `kernels`: gridci's own kernel tests, as the supervisor sees them. */
#include <stdlib.h>

#include "base/json.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "device/executor.h"
#include "runners/attempt.h"
#include "runners/errand.h"
#include "runners/kernels/children.h"
#include "runners/report/folder.h"
#include "runners/worker.h"

struct module {
    struct errand errand;
    const char *binary;
    bool wanted;
};

struct kernel_case {
    const char *name;
    const struct source_file *file;
    double test, number;
    struct ARRAY_OF(struct module *) modules;
};

struct source_file {
    struct errand errand;
    const char *library;
    struct ARRAY_OF(struct kernel_case) cases;
};

struct kernel_suite {
    const char *device;
    struct value *common;       /* what every request to compile has */
    struct value *module_index; /* from a description, as JSON, to its place in `modules` */
    struct ARRAY_OF(struct module *) modules;
};

static void hear_module(struct errand *errand, const struct value *message)
{
    struct run *run = errand->suite->run;
    struct module *module = errand->owner;
    module->binary = arena_string(run->arena, value_get_text(message, "binary", ""));
    value_put_text(run->arena, run->result->versions, "kernel-compiler",
                   arena_string(run->arena, value_get_text(message, "compiler", "")));
}

/* Cases that need the same kernels from the same file share one module. */
static struct module *find_module(struct suite_run *suite_run, const struct value *description)
{
    struct arena *arena = suite_run->run->arena;
    struct kernel_suite *suite = suite_run->state;
    SCOPED_ARENA(scratch);
    const char *key = json_text(&scratch, description);
    double index = value_get_number(suite->module_index, key, -1);
    if (index >= 0)
        return suite->modules.items[(size_t)index];

    struct error error;
    const struct value *kept = json_parse(arena, key, strlen(key), (struct position){0}, &error);
    struct value *request = value_copy(arena, suite->common);
    array_each (member, &kept->members)
        value_put(arena, request, member->key, member->value);
    struct module *module = arena_new(arena, struct module);
    module->errand =
        (struct errand){value_get_text(kept, "path", ""), request, hear_module, module};
    value_put_number(arena, suite->module_index, arena_string(arena, key),
                     (double)suite->modules.count);
    array_push(arena, &suite->modules, module);
    return module;
}

static void hear_file(struct errand *errand, const struct value *message)
{
    struct arena *arena = errand->suite->run->arena;
    struct source_file *file = errand->owner;
    const struct value *modules = value_get(message, "modules");
    if (!modules) {
        file->library = arena_string(arena, value_get_text(message, "library", ""));
        return;
    }
    struct kernel_case kernel_case = {
        .name = arena_format(arena, "%s::%s", errand->name, value_get_text(message, "case", "")),
        .file = file,
        .test = value_get_number(message, "test", 0),
        .number = value_get_number(message, "number", 0),
    };
    array_each (description, &modules->items)
        array_push(arena, &kernel_case.modules, find_module(errand->suite, *description));
    array_push(arena, &file->cases, kernel_case);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A value that is listed twice would give two tests one id. */
static const char *repeated_name(const struct source_file *file)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};
    array_each (kernel_case, &file->cases)
        array_push(&scratch, &names, kernel_case->name);
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    for (size_t i = 1; i < names.count; i++)
        if (text_equal(names.items[i - 1], names.items[i]))
            return names.items[i];
    return NULL;
}

static void add_cases(struct suite_run *suite_run, struct source_file *file, struct errands *wanted)
{
    struct arena *arena = suite_run->run->arena;
    struct attempt attempt = file->errand.attempt;
    const char *repeated = repeated_name(file);
    if (repeated)
        attempt = (struct attempt){
            OUTCOME_FAILED, .message = arena_format(arena, "two cases are named %s", repeated)};
    if (attempt.outcome != OUTCOME_PASSED) {
        attempt_settle(suite_add_unlisted(suite_run, file->errand.name), attempt);
        return;
    }
    array_each (kernel_case, &file->cases) {
        if (!suite_add(suite_run, kernel_case->name, kernel_case))
            continue;
        array_each (module, &kernel_case->modules) {
            if (!(*module)->wanted)
                array_push(arena, wanted, &(*module)->errand);
            (*module)->wanted = true;
        }
    }
}

/* A case whose kernel did not compile, or cannot run here, needs no worker to say so. */
static void settle_if_unbuilt(struct job *job)
{
    const struct kernel_case *kernel_case = job->detail;
    if (job->settled)
        return;
    array_each (module, &kernel_case->modules) {
        struct attempt attempt = (*module)->errand.attempt;
        if (attempt.outcome == OUTCOME_PASSED || attempt.outcome == OUTCOME_INTERRUPTED)
            continue;
        attempt.seconds = 0;
        attempt_settle(job, attempt);
        return;
    }
}

/* Fills in the device and the request that every compile starts from. */
static bool describe_build(struct suite_run *suite_run, const struct health *health,
                           struct error *error)
{
    struct arena *arena = suite_run->run->arena;
    const struct suite *given = suite_run->suite;
    struct kernel_suite *suite = suite_run->state;
    enum device_kind kind = health ? health->kind : DEVICE_CPU;
    if (!executor_named(device_kind_names[kind], error))
        return false;
    const char *cache = environment_get(&suite_run->environment, "GRIDCI_CACHE");
    if (!cache || !*cache)
        cache = folder_private(arena, suite_run->run->cell->folder, "cache", error);
    if (!cache)
        return false;

    struct strings defines = {0};
    for (size_t i = 0; given->defines && i < given->defines->members.count; i++) {
        const struct member *define = &given->defines->members.items[i];
        array_push(arena, &defines, arena_format(arena, "%s=%s", define->key, define->value->text));
    }
    suite->device = device_kind_names[kind];
    suite->common = value_map(arena);
    value_put_text(arena, suite->common, "device", suite->device);
    value_put_text(arena, suite->common, "architecture",
                   health ? health->devices.items[0].architecture : NULL);
    value_put_text(arena, suite->common, "cache", path_absolute(arena, cache));
    value_put(arena, suite->common, "defines", value_from_strings(arena, &defines));
    value_put(arena, suite->common, "include", value_from_strings(arena, &given->include));
    return true;
}

static bool list(struct suite_run *suite_run, struct error *error)
{
    struct arena *arena = suite_run->run->arena;
    struct kernel_suite *suite = suite_run->state = arena_new(arena, struct kernel_suite);
    suite->module_index = value_map(arena);
    suite->module_index->exact_keys = true;
    bool on_cpu = suite_run->suite->settings.device == DEVICE_CPU;
    const struct health *health = on_cpu ? NULL : run_devices(suite_run->run);
    if (!on_cpu && !health)
        return true;
    if (!describe_build(suite_run, health && health->kind != DEVICE_CPU ? health : NULL, error))
        return false;

    struct errands listings = {0};
    struct strings paths = suite_files(suite_run);
    array_each (path, &paths) {
        struct value *request = value_copy(arena, suite->common);
        value_put_text(arena, request, "file", *path);
        struct source_file *file = arena_new(arena, struct source_file);
        file->errand = (struct errand){*path, request, hear_file, file};
        array_push(arena, &listings, &file->errand);
    }
    errands_run(suite_run, KERNELS_LIST_COMMAND, &listings);

    struct errands modules = {0};
    array_each (listing, &listings)
        add_cases(suite_run, (*listing)->owner, &modules);
    errands_run(suite_run, KERNELS_COMPILE_COMMAND, &modules);
    array_each (job, &suite_run->jobs)
        settle_if_unbuilt(*job);
    return true;
}

static struct strings command(struct arena *arena, const struct job *job)
{
    const struct kernel_suite *suite = job->suite->state;
    struct strings words = {0};
    array_push(arena, &words, os_program());
    array_push(arena, &words, KERNELS_WORK_COMMAND);
    array_push(arena, &words, suite->device);
    return words;
}

static const struct value *request(struct arena *arena, const struct job *job)
{
    const struct kernel_case *kernel_case = job->detail;
    struct value *binaries = value_list(arena);
    array_each (module, &kernel_case->modules)
        value_append(arena, binaries, value_string(arena, (*module)->binary));
    struct value *map = value_map(arena);
    value_put_text(arena, map, "library", kernel_case->file->library);
    value_put_number(arena, map, "test", kernel_case->test);
    value_put_number(arena, map, "number", kernel_case->number);
    value_put(arena, map, "binaries", binaries);
    value_put_text(arena, map, "folder", job->folder);
    return map;
}

static void hear(struct worker *worker, const struct value *message)
{
    int outcome = errand_reported_outcome(message);
    if (outcome < 0)
        worker_case_started(worker);
    else
        worker_case_ended(worker, (enum outcome)outcome, value_get_text(message, "message", NULL));
}

const struct suite_kind kernels_kind = {
    .name = "kernels",
    .list = list,
    .command = command,
    .request = request,
    .hear = hear,
};
