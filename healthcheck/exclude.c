/* Running a cell without the devices that failed their check, if enough others passed. */
#include <sys/param.h>

#include "base/text.h"
#include "healthcheck/health.h"
#include "results/cell.h"

static int count_needed(const struct cell *cell)
{
    int needed = MAX(cell->settings.devices, cell->settings.devices_per_test);
    array_each (suite, &cell->suites)
        needed = MAX(needed, suite->settings.devices_per_test);
    array_each (override, &cell->overrides)
        needed = MAX(needed, override->layer.devices_per_test);
    return needed;
}

static bool has_own_mask(const struct cell *cell, const struct value *variables)
{
    for (const char *const *mask = backend_masks; *mask; mask++) {
        const char *own = value_get_text(variables, *mask, NULL);
        if (own && !text_equal(own, value_get_text(cell->settings.env, *mask, "unset")))
            return true;
    }
    return false;
}

/* As in "CUDA_VISIBLE_DEVICES=0 ./test". */
static bool assigns_mask(const char *command)
{
    SCOPED_ARENA(scratch);
    for (const char *const *mask = backend_masks; *mask; mask++)
        if (strstr(command, arena_format(&scratch, "%s=", *mask)))
            return true;
    return false;
}

static bool any_assigns_mask(const struct strings *words)
{
    array_each (word, words)
        if (assigns_mask(*word))
            return true;
    return false;
}

static bool steps_set_mask(const struct cell *cell, const struct steps *steps)
{
    array_each (step, steps)
        if (has_own_mask(cell, step->env) || assigns_mask(step->script))
            return true;
    return false;
}

static bool suite_sets_mask(const struct cell *cell, const struct suite *suite)
{
    return has_own_mask(cell, suite->settings.env) || any_assigns_mask(&suite->subjects) ||
           any_assigns_mask(&suite->wrapper) || any_assigns_mask(&suite->command);
}

/* Such tests would still use the failed device, and the code would be blamed. */
static bool sets_own_mask(const struct cell *cell)
{
    bool sets_mask = steps_set_mask(cell, &cell->setup) || steps_set_mask(cell, &cell->checks);
    array_each (suite, &cell->suites)
        sets_mask = sets_mask || suite_sets_mask(cell, suite);
    array_each (override, &cell->overrides)
        sets_mask = sets_mask || has_own_mask(cell, override->layer.env);
    return sets_mask;
}

/* Empty unless every failure is of one device. */
static device_set find_failed(const struct health *health)
{
    device_set failed = 0;
    array_each (check, &health->checks) {
        if (check->status == CHECK_FAIL && check->device < 0)
            return 0;
        if (check->status == CHECK_FAIL)
            failed |= (device_set)1 << check->device;
    }
    return failed;
}

/* A device's index once the failed ones are hidden. */
static int renumber(int device, device_set failed)
{
    return device - __builtin_popcountll(failed & (((device_set)1 << device) - 1));
}

static struct check turn_to_warning(struct arena *arena, struct check check,
                                    const struct device *device)
{
    const char *name = device->uuid ?: device->bus ?: device->name;
    check.detail = arena_format(arena, "tests run without %s: %s", name, check.detail);
    check.status = CHECK_WARN;
    check.device = -1;
    return check;
}

static void drop_failed(struct arena *arena, struct health *health, device_set failed)
{
    struct checks checks = {0};
    array_each (each, &health->checks) {
        struct check check = *each;
        if (check.status == CHECK_FAIL)
            check = turn_to_warning(arena, check, &health->devices.items[check.device]);
        else if (check.device >= 0 && failed >> check.device & 1)
            continue;
        else if (check.device >= 0)
            check.device = renumber(check.device, failed);
        array_push(arena, &checks, check);
    }
    health->checks = checks;
}

void health_exclude_failed(struct arena *arena, struct health *health, const struct cell *cell,
                           struct environment *environment)
{
    const struct backend *backend = backend_find(health->kind);
    device_set failed = find_failed(health);
    struct devices healthy = {0};
    array_each (device, &health->devices)
        if (!(failed >> device->index & 1))
            array_push(arena, &healthy, *device);
    /* TPU chips work only in the shapes that they are wired in. */
    if (!failed || health->absent || !backend->restrict_to || health->kind == DEVICE_TPU ||
        healthy.count < (size_t)count_needed(cell) || sets_own_mask(cell))
        return;

    (backend->show_to_tests ?: backend->restrict_to)(arena, environment, &healthy);
    drop_failed(arena, health, failed);
    array_each (device, &healthy)
        device->index = renumber(device->index, failed);
    health->devices = healthy;
    health->has_excluded = true;
}
