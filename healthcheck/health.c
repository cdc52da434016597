/* Starts the probes and gathers what they say. */
#include "healthcheck/health.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/os.h"
#include "base/text.h"

struct probe {
    struct child child;
    struct survey *survey;
    int device;
    bool finished;
};

struct survey {
    struct arena *arena;
    struct loop *loop;
    const struct health_request *request;
    struct health health;
    bool counted;
    struct ARRAY_OF(struct probe *) probes;
};

static void add_check(struct arena *arena, struct health *health, struct check check)
{
    array_push(arena, &health->checks, check);
}

static const char *keep(struct arena *arena, const struct value *map, const char *key)
{
    const char *text = value_get_text(map, key, NULL);
    return text ? arena_string(arena, text) : NULL;
}

static void start_probe(struct survey *survey, int device);

static void count_devices(struct survey *survey, const struct value *inventory)
{
    struct arena *arena = survey->arena;
    struct health *health = &survey->health;
    size_t needed = (size_t)survey->request->needed;
    size_t found = health->devices.count;
    const char *problem = keep(arena, inventory, "problem");
    struct check check = {"devices", -1, CHECK_FAIL, problem, keep(arena, inventory, "advice")};
    health->absent = problem ? value_get(inventory, "absent") != NULL : found < needed;
    if (!problem)
        check.detail = arena_format(arena, "found %zu, needed %zu", found, needed);
    if (!problem && !health->absent) {
        check.status = CHECK_PASS;
        check.advice = NULL;
    }
    add_check(arena, health, check);

    for (size_t i = 1; check.status == CHECK_PASS && !survey->request->only_count && i < found; i++)
        start_probe(survey, (int)i);
}

/* Every probe reports the inventory; the first one's counts, and starts the others. */
static void hear_inventory(struct survey *survey, const struct value *inventory)
{
    struct arena *arena = survey->arena;
    survey->counted = true;
    survey->health.driver = keep(arena, inventory, "driver");
    array_each (item, &value_get(inventory, "devices")->items) {
        struct device device = {
            .index = (int)value_get_number(*item, "index", 0),
            .name = keep(arena, *item, "name"),
            .uuid = keep(arena, *item, "uuid"),
            .architecture = keep(arena, *item, "architecture"),
            .memory = (uint64_t)value_get_number(*item, "memory", 0),
        };
        array_push(arena, &survey->health.devices, device);
    }
    count_devices(survey, inventory);
}

static void hear(struct child *child, const struct value *message)
{
    struct probe *probe = child->owner;
    struct survey *survey = probe->survey;
    struct arena *arena = survey->arena;
    int status = text_index(value_get_text(message, "status", ""), check_status_names);
    if (status >= 0)
        add_check(arena, &survey->health,
                  (struct check){keep(arena, message, "name"), probe->device,
                                 (enum check_status)status, keep(arena, message, "detail"),
                                 keep(arena, message, "advice")});
    else if (value_get(message, "finished"))
        probe->finished = true;
    else if (value_get(message, "devices") && !survey->counted)
        hear_inventory(survey, message);
}

static void fail_probe(struct survey *survey, int device, const char *detail)
{
    add_check(survey->arena, &survey->health,
              (struct check){"probe", survey->counted ? device : -1, CHECK_FAIL, detail,
                             "look in the kernel log for the driver's complaints; the machine may "
                             "need a reset"});
}

static void start_probe(struct survey *survey, int device)
{
    struct arena *arena = survey->arena;
    struct probe *probe = arena_new(arena, struct probe);
    *probe = (struct probe){{.owner = probe, .on_message = hear}, survey, device};
    const char *arguments[] = {os_program(), HEALTH_PROBE_COMMAND,
                               device_kind_names[survey->health.kind],
                               arena_format(arena, "%d", device), NULL};
    struct command command = {arguments, survey->request->environment};
    struct error error;
    if (!child_start(survey->loop, &probe->child, &command, &error)) {
        fail_probe(survey, device, arena_string(arena, error.message));
        return;
    }
    child_set_deadline(&probe->child, survey->request->timeout);
    array_push(arena, &survey->probes, probe);
}

static void finish_probe(struct survey *survey, struct probe *probe)
{
    struct arena *arena = survey->arena;
    struct child *child = &probe->child;
    child_wait(child);
    const char *said = capture_last_line(&child->output, arena);
    if (child->timed_out)
        fail_probe(survey, probe->device,
                   arena_format(arena, "no answer within %s",
                                duration_text(arena, survey->request->timeout)));
    else if (!probe->finished)
        fail_probe(survey, probe->device,
                   arena_format(arena, "the probe ended early, %s%s%s",
                                spawn_describe_end(arena, child->wait_status), *said ? ": " : "",
                                said));
    child_release(child);
}

static struct health check_kind(struct arena *arena, struct loop *loop,
                                const struct health_request *request, enum device_kind kind)
{
    struct survey survey = {arena, loop, request, {.kind = kind}};
    if (!backend_find(kind)) {
        survey.health.absent = true;
        add_check(arena, &survey.health,
                  (struct check){"devices", -1, CHECK_FAIL,
                                 arena_format(arena, "gridci cannot look for %s devices",
                                              device_kind_names[kind]),
                                 "set health to off, and check them in the project's own checks"});
        return survey.health;
    }
    start_probe(&survey, request->only_count ? -1 : 0);
    for (size_t i = 0; i < survey.probes.count; i++)
        finish_probe(&survey, survey.probes.items[i]);
    return survey.health;
}

/* A broken accelerator is still the one that `auto` takes: falling back would hide it. */
static struct health check_best(struct arena *arena, struct loop *loop,
                                const struct health_request *request)
{
    for (const struct backend *const *backend = backends; (*backend)->kind != DEVICE_CPU;
         backend++) {
        struct health health = check_kind(arena, loop, request, (*backend)->kind);
        if (!health.absent || health.devices.count)
            return health;
    }
    if (environment_is_github_actions()) {
        struct health health = {.kind = DEVICE_AUTO, .absent = true};
        add_check(
            arena, &health,
            (struct check){"accelerator", -1, CHECK_FAIL, "device is auto, and none was found",
                           "this runner may have lost its GPU; to test on the CPU, set device "
                           "to cpu"});
        return health;
    }
    struct health health = check_kind(arena, loop, request, DEVICE_CPU);
    add_check(arena, &health,
              (struct check){"accelerator", -1, CHECK_NOT_CHECKED,
                             "none was found, so device auto takes the CPU",
                             "set device to cpu if that is what you mean"});
    return health;
}

struct health_request health_request_for(const struct settings *settings,
                                         const struct environment *environment)
{
    return (struct health_request){
        .kind = settings->device,
        .needed = settings->devices,
        .only_count = !settings->health,
        .timeout = HEALTH_DEFAULT_TIMEOUT,
        .environment = environment,
    };
}

struct health health_check(struct arena *arena, struct loop *loop,
                           const struct health_request *request)
{
    return request->kind == DEVICE_AUTO ? check_best(arena, loop, request)
                                        : check_kind(arena, loop, request, request->kind);
}
