#include "healthcheck/probe.h"

#include "base/clock.h"
#include "base/data/json.h"
#include "base/file.h"
#include "base/os.h"
#include "base/text.h"
#include "healthcheck/compute_test.h"

/* The pauses before each further attempt. */
static const double pauses[] = {0.2, 0.8};

const char *const probe_task_names[] = {
    [TASK_HOST] = "host",
    [TASK_DISCOVER] = "discover",
    [TASK_CHECK] = "check",
    [TASK_PEERS] = "peers",
    [TASK_WATCH] = "watch",
    [TASK_POLL] = "poll",
    NULL,
};

static int device_of(const struct probe *probe)
{
    return probe->devices.count ? probe->devices.items[0].index : -1;
}

static void write_fault_file(const struct probe *probe, const struct check *check)
{
    const char *path = environment_get(probe->request->environment, HEALTH_FAULT_FILE_VARIABLE);
    if (!path || !text_equal(check->advice ?: "", ADVICE_TO_RETIRE))
        return;
    const char *text = check_describe(probe->arena, check);
    struct error ignored; /* a container does not have the agent's folder */
    file_write(path, text, strlen(text), &ignored);
}

static void on_message(struct child *child, const struct value *message)
{
    struct probe *probe = child->owner;
    struct arena *arena = probe->arena;
    if (value_get(message, "status")) {
        struct check check = health_check_from_value(arena, message);
        checks_add(arena, &probe->checks, probe->request->policies, check);
        write_fault_file(probe, &check);
    } else if (value_get(message, "doing")) {
        probe->current_check = arena_string(arena, value_get_text(message, "doing", ""));
    } else {
        probe->answer = json_duplicate(arena, message);
        probe->busy = false;
        loop_cancel_timer(&child->deadline);
    }
}

static void report_failure(struct probe *probe, const char *detail, bool transient)
{
    probe->busy = false;
    checks_add(probe->arena, &probe->checks, probe->request->policies,
               (struct check){"probe", device_of(probe), CHECK_FAIL, detail,
                              "look in the kernel log for the driver's complaints; the device may "
                              "need a reset, or the machine a reboot",
                              .transient = transient});
}

static bool start(struct probe *probe, struct error *error)
{
    SCOPED_ARENA(scratch);
    const struct backend *backend = backend_find(probe->request->kind);
    struct environment environment = environment_copy(&scratch, probe->request->environment);
    if (probe->devices.count && backend->restrict_to)
        backend->restrict_to(&scratch, &environment, &probe->devices);

    const char *arguments[] = {os_program(), HEALTH_PROBE_COMMAND, NULL};
    child_release(&probe->child);
    probe->child = (struct child){.owner = probe, .on_message = on_message};
    return child_start(probe->loop, &probe->child, &(struct command){arguments, &environment},
                       error);
}

static const struct value *encode_task(struct arena *arena, const struct probe *probe,
                                       enum probe_task task)
{
    const struct health_request *request = probe->request;
    struct value *devices = value_list(arena);
    array_each (device, &probe->devices)
        value_append(arena, devices, health_device_to_value(arena, device));
    struct value *map = value_map(arena);
    value_put_text(arena, map, "task", probe_task_names[task]);
    value_put(arena, map, "devices", devices);
    value_put(arena, map, "policies", request->policies ? request->policies : &value_null);
    value_put_number(arena, map, "kind", request->kind);
    value_put_number(arena, map, "needed", request->needed);
    value_put_number(arena, map, "vram", request->vram);
    value_put_number(arena, map, "timeout", request->timeout);
    value_put_number(arena, map, "level", probe->tests_running ? HEALTH_QUICK : request->level);
    value_put_flag(arena, map, "only-count", request->only_count);
    value_put_flag(arena, map, "wants-every-card", request->wants_every_card);
    value_put_flag(arena, map, "tests-running", probe->tests_running);
    return map;
}

void probe_ask(struct probe *probe, enum probe_task task)
{
    SCOPED_ARENA(scratch);
    probe->checks = (struct checks){0};
    probe->answer = NULL;
    probe->current_check = probe_task_names[task];
    probe->busy = true;
    struct error error;
    if (!probe->child.running && !start(probe, &error)) {
        report_failure(probe, arena_string(probe->arena, error.message), true);
        return;
    }
    child_set_deadline(&probe->child, probe->request->timeout);
    child_send(&probe->child, encode_task(&scratch, probe, task));
}

void probe_wait(struct probe *probe)
{
    struct arena *arena = probe->arena;
    struct child *child = &probe->child;
    while (probe->busy && child->running) {
        child_apply_stop_requests(child);
        loop_step(probe->loop);
    }
    if (!probe->busy)
        return;

    const char *last_line = capture_last_line(&child->output, arena);
    const char *end = child->timed_out ? arena_format(arena, "timed out after %s",
                                                      duration_text(arena, probe->request->timeout))
                                       : spawn_describe_exit(arena, child->wait_status);
    /* A probe that hung is not retried, as it would only cost another timeout. */
    report_failure(probe,
                   arena_format(arena, "%s, during '%s'%s%s", end, probe->current_check,
                                *last_line ? ": " : "", last_line),
                   !child->stopping);
}

void probe_end_all(struct probe *const *probes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        child_set_deadline(&probes[i]->child, probes[i]->request->timeout);
        child_end_input(&probes[i]->child);
    }
    for (size_t i = 0; i < count; i++) {
        child_wait(&probes[i]->child);
        child_release(&probes[i]->child);
    }
}

/* A wrong answer is never transient: a device that is right the second time is no better. */
static const struct check *reason_to_retry(const struct probe *probe)
{
    array_each (check, &probe->checks)
        if (check->status == CHECK_FAIL && !check->transient)
            return NULL;
    return probe->loop->stop_requests ? NULL : checks_find(&probe->checks, CHECK_FAIL);
}

static void record_retry(struct probe *probe, const struct check *earlier, size_t attempts)
{
    struct arena *arena = probe->arena;
    array_each (check, &probe->checks) {
        if (check->status != CHECK_FAIL)
            continue;
        check->detail = arena_format(arena, "%s (after %zu attempts)", check->detail, attempts);
        return;
    }
    checks_add(arena, &probe->checks, probe->request->policies,
               (struct check){"retry", earlier->device, CHECK_WARN,
                              arena_format(arena, "'%s' took %zu attempts: %s", earlier->name,
                                           attempts, earlier->detail),
                              "nothing, unless it keeps happening on this machine"});
}

void probe_run_all(struct probe *const *probes, size_t count, enum probe_task task)
{
    const struct check *earlier[MOST_DEVICES] = {0};
    for (size_t retries = 0;; retries++) {
        for (size_t i = 0; i < count; i++)
            if (!retries || earlier[i])
                probe_ask(probes[i], task);

        struct probe *again[MOST_DEVICES];
        size_t again_count = 0;
        for (size_t i = 0; i < count; i++) {
            if (retries && !earlier[i])
                continue;
            probe_wait(probes[i]);
            const struct check *reason =
                retries < COUNT_OF(pauses) ? reason_to_retry(probes[i]) : NULL;
            if (reason)
                again[again_count++] = probes[i];
            else if (retries)
                record_retry(probes[i], earlier[i], retries + 1);
            earlier[i] = reason;
        }
        if (!again_count)
            return;
        probe_end_all(again, again_count);
        loop_pause(again[0]->loop, pauses[retries]);
    }
}
