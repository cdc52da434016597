/* The findings of a health check: their verdict, as JSON, and for people. */
#include <math.h>

#include "base/terminal/table.h"
#include "base/text.h"
#include "healthcheck/health.h"
#include "healthcheck/model.h"
#include "matrix/project/health_checks.h"

const char *const check_status_names[] = {
    [CHECK_PASS] = "pass",
    [CHECK_WARN] = "warn",
    [CHECK_FAIL] = "fail",
    [CHECK_NOT_CHECKED] = "not-checked",
    NULL,
};

void checks_add(struct arena *arena, struct checks *checks, const struct value *policies,
                struct check check)
{
    enum check_policy policy = health_checks_policy(policies, check.name);
    if (policy == CHECK_POLICY_OFF)
        check = (struct check){check.name, check.device, CHECK_NOT_CHECKED, "it is set to off",
                               "take it out of health-checks to have it checked"};
    if (policy == CHECK_POLICY_FAIL && check.status == CHECK_WARN)
        check.status = CHECK_FAIL;
    if (policy == CHECK_POLICY_WARN && check.status == CHECK_FAIL)
        check.status = CHECK_WARN;
    array_push(arena, checks, check);
}

const struct check *checks_find(const struct checks *checks, enum check_status status)
{
    array_each (check, checks)
        if (check->status == status)
            return check;
    return NULL;
}

const char *check_describe(struct arena *arena, const struct check *check)
{
    return check ? arena_format(arena, "%s: %s", check->name, check->detail) : NULL;
}

const struct check *health_failure(const struct health *health)
{
    return checks_find(&health->checks, CHECK_FAIL);
}

const char *health_verdict(const struct health *health)
{
    if (health_failure(health))
        return "unhealthy";
    return checks_find(&health->checks, CHECK_WARN) ? "degraded" : "healthy";
}

struct value *health_device_to_value(struct arena *arena, const struct device *device)
{
    struct value *map = value_map(arena);
    value_put_number(arena, map, "index", device->index);
    value_put_text(arena, map, "vendor", device->vendor);
    value_put_text(arena, map, "name", device->name);
    value_put_text(arena, map, "model", model_of(arena, device->name));
    value_put_text(arena, map, "uuid", device->uuid);
    value_put_text(arena, map, "bus", device->bus);
    value_put_text(arena, map, "architecture", device->architecture);
    value_put_number(arena, map, "memory", (double)device->memory);
    if (device->free_memory)
        value_put_number(arena, map, "free-memory", (double)device->free_memory);
    value_put_flag(arena, map, "exclusive", device->admits_one_process);
    return map;
}

struct value *health_check_to_value(struct arena *arena, const struct check *check)
{
    struct value *map = value_map(arena);
    value_put_text(arena, map, "name", check->name);
    if (check->device >= 0)
        value_put_number(arena, map, "device", check->device);
    value_put_text(arena, map, "status", check_status_names[check->status]);
    value_put_text(arena, map, "detail", check->detail);
    value_put_text(arena, map, "advice", check->advice);
    value_put_number(arena, map, "seconds", round(check->seconds * 1e3) / 1e3);
    return map;
}

static const char *keep(struct arena *arena, const struct value *map, const char *key,
                        const char *fallback)
{
    const char *text = value_get_text(map, key, fallback);
    return text ? arena_string(arena, text) : NULL;
}

struct device health_device_from_value(struct arena *arena, const struct value *map)
{
    return (struct device){
        .index = (int)value_get_number(map, "index", 0),
        .vendor = keep(arena, map, "vendor", NULL),
        .name = keep(arena, map, "name", ""),
        .uuid = keep(arena, map, "uuid", NULL),
        .bus = keep(arena, map, "bus", NULL),
        .architecture = keep(arena, map, "architecture", ""),
        .memory = (uint64_t)value_get_number(map, "memory", 0),
        .free_memory = (uint64_t)value_get_number(map, "free-memory", 0),
        .admits_one_process = value_get_flag(map, "exclusive"),
    };
}

struct check health_check_from_value(struct arena *arena, const struct value *map)
{
    int status = text_index(value_get_text(map, "status", ""), check_status_names);
    return (struct check){
        .name = keep(arena, map, "name", ""),
        .device = (int)value_get_number(map, "device", -1),
        .status = status < 0 ? CHECK_FAIL : (enum check_status)status,
        .detail = keep(arena, map, "detail", ""),
        .advice = keep(arena, map, "advice", NULL),
        .seconds = value_get_number(map, "seconds", 0),
        .transient = value_get_flag(map, "transient"),
    };
}

struct value *health_to_value(struct arena *arena, const struct health *health)
{
    struct value *devices = value_list(arena);
    array_each (device, &health->devices)
        value_append(arena, devices, health_device_to_value(arena, device));
    struct value *checks = value_list(arena);
    array_each (check, &health->checks)
        value_append(arena, checks, health_check_to_value(arena, check));

    struct value *map = value_map(arena);
    value_put_number(arena, map, "format", 1);
    value_put_text(arena, map, "verdict", health_verdict(health));
    value_put_text(arena, map, "device", device_kind_names[health->kind]);
    value_put_text(arena, map, "driver", health->driver);
    value_put(arena, map, "devices", devices);
    value_put(arena, map, "checks", checks);
    return map;
}

struct health health_from_value(struct arena *arena, const struct value *map)
{
    int kind = text_index(value_get_text(map, "device", ""), device_kind_names);
    struct health health = {.kind = kind < 0 ? DEVICE_AUTO : (enum device_kind)kind,
                            .driver = keep(arena, map, "driver", NULL)};
    array_each (device, value_get_items(map, "devices"))
        array_push(arena, &health.devices, health_device_from_value(arena, *device));
    array_each (check, value_get_items(map, "checks"))
        array_push(arena, &health.checks, health_check_from_value(arena, *check));
    return health;
}

static const enum style styles[] = {[CHECK_PASS] = STYLE_GREEN,
                                    [CHECK_WARN] = STYLE_YELLOW,
                                    [CHECK_FAIL] = STYLE_RED,
                                    [CHECK_NOT_CHECKED] = STYLE_DIM};

static void print_devices(const struct health *health, struct terminal *terminal)
{
    enum check_status worst = checks_find(&health->checks, CHECK_WARN) ? CHECK_WARN : CHECK_PASS;
    terminal_print(terminal, STYLE_PLAIN, "  %s: ", device_kind_names[health->kind]);
    terminal_print(terminal, styles[health_failure(health) ? CHECK_FAIL : worst], "%s",
                   health_verdict(health));
    const struct device *devices = health->devices.items;
    for (size_t first = 0, next = 0; first < health->devices.count; first = next) {
        while (next < health->devices.count && text_equal(devices[next].name, devices[first].name))
            next++;
        terminal_print(terminal, STYLE_PLAIN, ", %zu x %s (%s", next - first, devices[first].name,
                       devices[first].architecture);
        if (devices[first].memory)
            terminal_print(terminal, STYLE_PLAIN, ", %.0f GiB",
                           (double)devices[first].memory / 0x1p30);
        terminal_print(terminal, STYLE_PLAIN, ")");
    }
    terminal_print(terminal, STYLE_PLAIN, "%s%s\n", health->driver ? ", " : "",
                   health->driver ? health->driver : "");
}

/* That `auto` chose the CPU changes no verdict, but is always shown. */
static bool needs_attention(const struct check *check)
{
    return check->status == CHECK_WARN || check->status == CHECK_FAIL ||
           text_equal(check->name, "accelerator");
}

void health_print(const struct health *health, struct terminal *terminal, bool all_checks)
{
    SCOPED_ARENA(scratch);
    struct table table = {.arena = &scratch};
    array_each (check, &health->checks) {
        if (!all_checks && !needs_attention(check))
            continue;
        table_start_row(&table);
        table_add(&table, styles[check->status], check_status_names[check->status]);
        table_add(&table, STYLE_PLAIN,
                  check->device < 0 || health->devices.count < 2
                      ? check->name
                      : arena_format(&scratch, "%d: %s", check->device, check->name));
        table_add(&table, STYLE_PLAIN, check->detail);
        if (!check->advice)
            continue;
        table_start_row(&table);
        table_add(&table, STYLE_PLAIN, "");
        table_add(&table, STYLE_PLAIN, "");
        table_add(&table, STYLE_DIM, check->advice);
    }
    print_devices(health, terminal);
    table_print(&table, terminal, "    ");
}
