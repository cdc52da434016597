/* `kernels`: gridci's own kernel tests, as the supervisor sees them. */
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "device/executor.h"
#include "matrix/expr/field.h"
#include "runners/suites/kernels/compile/cache.h"
#include "runners/suites/kernels/supervisor/catalogue.h"
#include "runners/suites/kernels/supervisor/requests.h"

#define DEFAULT_CACHE_SIZE 0x1p30

/* A small case takes less time than a request does, so a worker is kept supplied. */
enum { MOST_REQUESTS_HELD = 64 };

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
    suite->max_requests = suite->sanitized ? 1 : MOST_REQUESTS_HELD;

    catalogue->common = common_request(arena, suite->suite, catalogue->cache);
    catalogue_list(suite);
    catalogue_build(suite);
    if (catalogue->kind != DEVICE_CPU)
        workers_begin(&catalogue->workers, suite, catalogue->device_count);
    for (size_t i = 0; suite->sanitized && i < suite->jobs.count; i++)
        suite->jobs.items[i]->program = suite->jobs.items[i];
    return true;
}

static void finish(struct suite_run *suite)
{
    const struct catalogue *catalogue = suite->state;
    if (catalogue->cache_has_grown)
        cache_trim(catalogue->cache, catalogue->cache_size);
}

/* C files can only be kernel tests, unless one is an executable script. */
static bool from_command(struct arena *arena, const struct strings *words, bool forced,
                         struct suite *suite)
{
    (void)arena;
    array_each (word, words)
        if (!forced && (!text_ends_with(*word, ".c") || file_is_program(*word)))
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
    .start = requests_start_worker,
    .request = requests_make,
    .on_message = requests_on_message,
    .judge = requests_on_exit,
    .finish = finish,
};
