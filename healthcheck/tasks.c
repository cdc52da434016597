/* A probe's process: receives tasks from the supervisor, and runs their checks. */
#include <unistd.h>

#include "base/clock.h"
#include "base/process/message.h"
#include "base/text.h"
#include "healthcheck/compute_test.h"
#include "healthcheck/host.h"
#include "healthcheck/missing.h"
#include "healthcheck/probe.h"
#include "healthcheck/vendor.h"

const struct vendor *vendor_of(enum device_kind kind)
{
    static const struct vendor plain;
    static const struct vendor *const vendors[] = {
        [DEVICE_CUDA] = &nvidia_vendor,
        [DEVICE_HIP] = &amd_vendor,
        [DEVICE_XPU] = &intel_vendor,
        [DEVICE_TPU] = &tpu_vendor,
    };
    return kind < COUNT_OF(vendors) && vendors[kind] ? vendors[kind] : &plain;
}

/* A broken accelerator is still the one that `auto` takes: falling back would hide it. */
static bool find_devices(struct device_check *checker, struct error *problem)
{
    bool found = false;
    enum device_kind asked = checker->kind;
    for (const struct backend *const *each = backends; *each; each++) {
        const struct backend *backend = *each;
        if (asked == DEVICE_AUTO ? backend->is_likely && !backend->is_likely()
                                 : backend->kind != asked)
            continue;
        checker->kind = backend->kind;
        checker->inventory = (struct inventory){0};
        found = backend->discover(checker->arena, &checker->inventory, problem);
        if (found || problem->cause != CAUSE_ABSENT)
            break;
    }
    if (!found)
        checker->inventory.devices.count = 0;
    if (!found && vendor_of(checker->kind)->explain)
        vendor_of(checker->kind)->explain(checker, problem);
    return found;
}

static void discover(struct device_check *checker)
{
    struct arena *arena = checker->arena;
    struct error problem = {0};
    double began = clock_now();
    bool wanted = device_check_begin(checker, "devices");
    if (!find_devices(checker, &problem)) {
        value_put_text(arena, checker->answer, "problem", arena_string(arena, problem.message));
        value_put_flag(arena, checker->answer, "absent", problem.cause == CAUSE_ABSENT);
        if (wanted && problem.cause == CAUSE_ABSENT)
            device_check_report(checker, CHECK_FAIL, checker->inventory.advice, "%s",
                                problem.message);
        else if (wanted)
            device_check_report_transient(checker, CHECK_FAIL, checker->inventory.advice,
                                          problem.message);
    }
    const struct vendor *vendor = vendor_of(checker->kind);
    if (vendor->check_machine && (!checker->only_count || checker->wants_every_card))
        vendor->check_machine(checker);
    if (checker->wants_every_card)
        missing_check_bus(checker);

    struct value *devices = value_list(arena);
    array_each (device, &checker->inventory.devices)
        value_append(arena, devices, health_device_to_value(arena, device));
    value_put(arena, checker->answer, "devices", devices);
    value_put_number(arena, checker->answer, "kind", checker->kind);
    value_put_number(arena, checker->answer, "seconds", clock_now() - began);
    value_put_text(arena, checker->answer, "driver", checker->inventory.driver);
    value_put_text(arena, checker->answer, "advice", checker->inventory.advice);
}

/* A mask of indexes shows another device once one before it has gone. */
static bool is_the_same(const struct device *expected, const struct device *found)
{
    if (expected->uuid && found->uuid)
        return text_equal(expected->uuid, found->uuid);
    return !expected->bus || !found->bus || text_equal(expected->bus, found->bus);
}

/* Whether this process sees the device that the supervisor means. */
static bool find_own_device(struct device_check *checker)
{
    struct error problem = {.message = "another device has taken its place"};
    checker->check = "devices";
    if ((checker->inventory.devices.count || find_devices(checker, &problem)) &&
        is_the_same(checker->device, checker->inventory.devices.items))
        return true;
    if (problem.cause == CAUSE_OUT_OF_MEMORY)
        device_check_report_error(checker, &problem);
    else
        device_check_report_transient(
            checker, CHECK_FAIL,
            "it was there before: a container can lose its devices when systemd "
            "reloads, and must then be replaced; otherwise see the kernel log",
            problem.message);
    return false;
}

static void check_device(struct device_check *checker)
{
    const struct vendor *vendor = vendor_of(checker->kind);
    if (!find_own_device(checker))
        return;
    if (vendor->before)
        vendor->before(checker);
    if (compute_test_run(checker) && !checker->failed)
        value_put_flag(checker->arena, checker->answer, "usable", true);
    if (vendor->after)
        vendor->after(checker);
}

static void check_peers(struct device_check *checker)
{
    if (find_own_device(checker))
        compute_test_check_peers(checker);
}

static void watch(struct device_check *checker)
{
    vendor_of(checker->kind)->watch(checker);
}

static void poll_devices(struct device_check *checker)
{
    vendor_of(checker->kind)->poll_devices(checker);
}

static void read_request(struct device_check *checker, const struct value *task)
{
    checker->devices = (struct devices){0};
    array_each (device, value_get_items(task, "devices"))
        array_push(checker->arena, &checker->devices,
                   health_device_from_value(checker->arena, *device));
    checker->device = checker->devices.items;
    checker->policies = value_get(task, "policies");
    checker->kind = (enum device_kind)value_get_number(task, "kind", DEVICE_AUTO);
    checker->needed = (int)value_get_number(task, "needed", 1);
    checker->vram = value_get_number(task, "vram", 0);
    checker->time_limit = value_get_number(task, "timeout", 0) / 4;
    checker->level = (enum health_level)value_get_number(task, "level", HEALTH_QUICK);
    checker->tests_running = value_get_flag(task, "tests-running");
    checker->only_count = value_get_flag(task, "only-count");
    checker->wants_every_card = value_get_flag(task, "wants-every-card");
    checker->answer = value_map(checker->arena);
    checker->failed = false;
}

bool health_probe_main(const char *const *arguments, struct error *error)
{
    static void (*const tasks[])(struct device_check * checker) = {
        [TASK_HOST] = host_check,   [TASK_DISCOVER] = discover, [TASK_CHECK] = check_device,
        [TASK_PEERS] = check_peers, [TASK_WATCH] = watch,       [TASK_POLL] = poll_devices,
    };
    (void)arguments;
    SCOPED_ARENA(arena);
    struct device_check checker = {.arena = &arena};
    for (const struct value *request; (request = message_receive(&arena));) {
        int task = text_index(value_get_text(request, "task", ""), probe_task_names);
        if (task < 0)
            return error_set(error, STATUS_USAGE, "the probe has no such task");
        read_request(&checker, request);
        tasks[task](&checker);
        message_send(checker.answer);
    }
    /* Skip the driver's exit handlers, as the kernel frees its resources faster. */
    _exit(STATUS_PASSED);
}
