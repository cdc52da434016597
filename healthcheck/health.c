/* A health check: first the host, then finding the devices, then all devices in parallel. */
#include "healthcheck/health.h"

#include "base/text.h"
#include "healthcheck/model.h"
#include "healthcheck/probe.h"

struct health_run {
    struct arena *arena;
    struct health_request request; /* with `auto` resolved */
    struct health health;
    struct probe *probes[MOST_DEVICES]; /* the first also finds the devices */
    size_t probe_count;
};

static struct probe *add_probe(struct health_run *run, struct loop *loop)
{
    struct probe *probe = arena_new(run->arena, struct probe);
    *probe = (struct probe){run->arena, loop, &run->request};
    return run->probes[run->probe_count++] = probe;
}

static void add(struct health_run *run, struct check check)
{
    checks_add(run->arena, &run->health.checks, run->request.policies, check);
}

static void take_checks(struct health_run *run, const struct probe *probe)
{
    array_each (check, &probe->checks)
        array_push(run->arena, &run->health.checks, *check);
}

/* With no device there is nothing to test on, so the project cannot overrule this failure. */
static void add_fatal(struct health_run *run, const char *name, const char *detail,
                      const char *advice)
{
    checks_add(run->arena, &run->health.checks, NULL,
               (struct check){name, -1, CHECK_FAIL, detail, advice});
}

static bool take_inventory(struct health_run *run, const struct probe *probe)
{
    struct health *health = &run->health;
    const struct value *answer = probe->answer;
    take_checks(run, probe);
    health->kind = (enum device_kind)value_get_number(answer, "kind", run->request.kind);
    health->driver = value_get_text(answer, "driver", NULL);
    health->absent = value_get_flag(answer, "absent");
    const struct values *devices = value_get_items(answer, "devices");
    for (size_t i = 0; i < devices->count && i < MOST_DEVICES; i++)
        array_push(run->arena, &health->devices,
                   health_device_from_value(run->arena, devices->items[i]));
    if (!health->devices.count && !health_failure(health))
        add_fatal(run, "devices", value_get_text(answer, "problem", "none could be found"),
                  "to go on without looking for devices, set health to off");
    return health->devices.count > 0;
}

static bool accept_fallback(struct health_run *run)
{
    if (run->request.kind != DEVICE_AUTO || run->health.kind != DEVICE_CPU)
        return true;
    if (!environment_is_github_actions()) {
        add(run, (struct check){"accelerator", -1, CHECK_NOT_CHECKED,
                                "none was found, so device auto takes the CPU",
                                "set device to cpu if that is what you mean"});
        return true;
    }
    run->health = (struct health){DEVICE_AUTO, .absent = true, .checks = run->health.checks};
    add_fatal(run, "accelerator", "device is auto, and none was found",
              "this runner may have lost its GPU; to test on the CPU, set device to cpu");
    return false;
}

static struct check check_count(struct health_run *run, const struct value *discovery)
{
    size_t found = run->health.devices.count;
    bool enough = found >= (size_t)run->request.needed;
    return (struct check){
        "devices",
        -1,
        enough ? CHECK_PASS : CHECK_FAIL,
        arena_format(run->arena, "expected %d, found %zu", run->request.needed, found),
        enough ? NULL : value_get_text(discovery, "advice", NULL),
        value_get_number(discovery, "seconds", 0)};
}

static struct check check_model(struct health_run *run)
{
    const char *model = run->request.model;
    array_each (device, &run->health.devices)
        if (!model_matches(model, device->name))
            return (struct check){
                "model", device->index, CHECK_FAIL,
                arena_format(run->arena, "expected %s, found %s", model, device->name),
                "correct this runner's labels, or the cell's model"};
    return (struct check){"model", -1, CHECK_PASS,
                          arena_format(run->arena, "every device's name has '%s'", model)};
}

/* Whether the machine has what the cell asks for. */
static bool is_suitable(struct health_run *run, const struct value *discovery)
{
    struct checks *checks = &run->health.checks;
    size_t before = checks->count;
    add(run, check_count(run, discovery));
    if (run->request.model)
        add(run, check_model(run));
    struct checks added = {checks->items + before, checks->count - before};
    run->health.absent = checks_find(&added, CHECK_FAIL) != NULL;
    return !run->health.absent;
}

/* Each device copies to the next, so that all are at both ends once. */
static void check_peers(struct health_run *run)
{
    size_t count = run->probe_count;
    struct probe *pairs[MOST_DEVICES];
    size_t pair_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct probe *next = run->probes[(i + 1) % count];
        if (value_get(run->probes[i]->answer, "usable") && value_get(next->answer, "usable"))
            pairs[pair_count++] = run->probes[i];
    }
    probe_run_all(pairs, pair_count, TASK_PEERS);
    for (size_t i = 0; i < pair_count; i++)
        take_checks(run, pairs[i]);
}

static void check_devices(struct health_run *run, struct loop *loop)
{
    struct device *devices = run->health.devices.items;
    size_t count = run->health.devices.count;
    run->request.kind = run->health.kind;
    for (size_t i = 0; i < count; i++) {
        struct probe *probe = i ? add_probe(run, loop) : run->probes[0];
        array_push(run->arena, &probe->devices, devices[i]);
        if (count > 1 && run->health.kind == DEVICE_CUDA)
            array_push(run->arena, &probe->devices, devices[(i + 1) % count]);
    }
    probe_run_all(run->probes, count, TASK_CHECK);
    for (size_t i = 0; i < count; i++) {
        const struct probe *probe = run->probes[i];
        take_checks(run, probe);
        devices[i].free_memory = (uint64_t)value_get_number(probe->answer, "free-memory", 0);
    }
    if (run->probes[0]->devices.count > 1)
        check_peers(run);
}

struct health_request health_request_for(const struct settings *settings,
                                         const struct environment *environment)
{
    return (struct health_request){
        .kind = settings->device,
        .needed = settings->devices,
        .model = settings->model,
        .vram = settings->vram,
        .level = settings->health_level,
        .policies = settings->health_checks,
        .only_count = !settings->health,
        .timeout = HEALTH_DEFAULT_TIMEOUT,
        .environment = environment,
    };
}

struct health health_check(struct arena *arena, struct loop *loop,
                           const struct health_request *request)
{
    struct health_run run = {arena, *request, {.kind = request->kind}};
    struct probe *first = add_probe(&run, loop);
    if (!request->only_count)
        probe_run_all(&first, 1, TASK_HOST);
    struct checks host_checks = first->checks;

    probe_run_all(&first, 1, TASK_DISCOVER);
    if (take_inventory(&run, first) && accept_fallback(&run) && is_suitable(&run, first->answer) &&
        !request->only_count)
        check_devices(&run, loop);
    probe_end_all(run.probes, run.probe_count);

    array_each (check, &host_checks)
        array_push(arena, &run.health.checks, *check);
    return run.health;
}
