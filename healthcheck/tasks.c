/* The probe's process: takes tasks from the supervisor, and takes each through its checks. */
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "healthcheck/host.h"
#include "healthcheck/probe.h"
#include "healthcheck/vendor.h"
#include "healthcheck/workout.h"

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
static bool find_devices(struct exam *exam, struct error *problem)
{
    bool found = false;
    enum device_kind asked = exam->kind;
    for (const struct backend *const *each = backends; *each; each++) {
        const struct backend *backend = *each;
        if (asked == DEVICE_AUTO ? backend->is_likely && !backend->is_likely()
                                 : backend->kind != asked)
            continue;
        exam->kind = backend->kind;
        exam->inventory = (struct inventory){0};
        found = backend->discover(exam->arena, &exam->inventory, problem);
        if (found || problem->cause != CAUSE_ABSENT)
            break;
    }
    if (!found)
        exam->inventory.devices.count = 0;
    if (!found && vendor_of(exam->kind)->explain)
        vendor_of(exam->kind)->explain(exam, problem);
    return found;
}

static void discover(struct exam *exam)
{
    struct arena *arena = exam->arena;
    struct error problem = {0};
    bool wanted = exam_begin(exam, "devices");
    if (!find_devices(exam, &problem)) {
        value_put_text(arena, exam->answer, "problem", arena_string(arena, problem.message));
        if (problem.cause == CAUSE_ABSENT)
            value_put(arena, exam->answer, "absent", value_boolean(true));
        if (wanted && problem.cause == CAUSE_ABSENT)
            exam_report(exam, CHECK_FAIL, exam->inventory.advice, "%s", problem.message);
        else if (wanted)
            exam_report_transient(exam, CHECK_FAIL, exam->inventory.advice, problem.message);
    }
    if (vendor_of(exam->kind)->look_around)
        vendor_of(exam->kind)->look_around(exam);

    struct value *devices = value_list(arena);
    array_each (device, &exam->inventory.devices)
        value_append(arena, devices, health_device_to_value(arena, device));
    value_put(arena, exam->answer, "devices", devices);
    value_put_number(arena, exam->answer, "kind", exam->kind);
    value_put_text(arena, exam->answer, "driver", exam->inventory.driver);
    value_put_text(arena, exam->answer, "advice", exam->inventory.advice);
}

/* A mask of indexes shows another device once one before it has gone. */
static bool is_the_same(const struct device *expected, const struct device *found)
{
    if (expected->uuid && found->uuid)
        return text_equal(expected->uuid, found->uuid);
    return !expected->bus || !found->bus || text_equal(expected->bus, found->bus);
}

/* Whether this process sees the device that the supervisor means. */
static bool find_own_device(struct exam *exam)
{
    struct error problem = {.message = "another device has taken its place"};
    exam->check = "devices";
    if ((exam->inventory.devices.count || find_devices(exam, &problem)) &&
        is_the_same(exam->device, exam->inventory.devices.items))
        return true;
    if (problem.cause == CAUSE_OUT_OF_MEMORY)
        exam_report_error(exam, &problem);
    else
        exam_report_transient(exam, CHECK_FAIL,
                              "it was there before: a container can lose its devices when systemd "
                              "reloads, and must then be replaced; otherwise see the kernel log",
                              problem.message);
    return false;
}

static void examine(struct exam *exam)
{
    const struct vendor *vendor = vendor_of(exam->kind);
    if (!find_own_device(exam))
        return;
    if (vendor->before)
        vendor->before(exam);
    if (workout_run(exam) && !exam->failed)
        value_put(exam->arena, exam->answer, "usable", value_boolean(true));
    if (vendor->after)
        vendor->after(exam);
}

static void check_peers(struct exam *exam)
{
    if (find_own_device(exam))
        workout_check_peers(exam);
}

static void watch(struct exam *exam)
{
    vendor_of(exam->kind)->watch(exam);
}

static void review(struct exam *exam)
{
    vendor_of(exam->kind)->review(exam);
}

static void take_terms(struct exam *exam, const struct value *task)
{
    const struct value *devices = value_get(task, "devices");
    exam->devices = (struct devices){0};
    array_each (device, &devices->items)
        array_push(exam->arena, &exam->devices, health_device_from_value(exam->arena, *device));
    exam->device = exam->devices.items;
    exam->policies = value_get(task, "policies");
    exam->kind = (enum device_kind)value_get_number(task, "kind", DEVICE_AUTO);
    exam->needed = (int)value_get_number(task, "needed", 1);
    exam->vram = value_get_number(task, "vram", 0);
    exam->patience = value_get_number(task, "timeout", 0) / 4;
    exam->deep = value_get_number(task, "deep", 0) != 0;
    exam->midway = value_get_number(task, "midway", 0) != 0;
    exam->answer = value_map(exam->arena);
    exam->failed = false;
}

bool health_probe_main(const char *const *arguments, struct error *error)
{
    static void (*const tasks[])(struct exam * exam) = {
        [TASK_HOST] = host_check,   [TASK_DISCOVER] = discover, [TASK_EXAMINE] = examine,
        [TASK_PEERS] = check_peers, [TASK_WATCH] = watch,       [TASK_REVIEW] = review,
    };
    (void)arguments;
    SCOPED_ARENA(arena);
    struct exam exam = {.arena = &arena};
    for (const struct value *request; (request = message_receive(&arena));) {
        int task = text_index(value_get_text(request, "task", ""), probe_task_names);
        if (task < 0)
            return error_set(error, STATUS_USAGE, "the probe has no such task");
        take_terms(&exam, request);
        tasks[task](&exam);
        message_send(exam.answer);
    }
    /* The kernel takes back what the driver holds, sooner than the driver's exit handlers do. */
    _exit(STATUS_PASSED);
}
