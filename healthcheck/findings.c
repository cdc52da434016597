/* The findings of a health check: their verdict, as JSON, and for people. */
#include "base/table.h"
#include "base/text.h"
#include "healthcheck/health.h"

const char *const check_status_names[] = {
    [CHECK_PASS] = "pass",
    [CHECK_WARN] = "warn",
    [CHECK_FAIL] = "fail",
    [CHECK_NOT_CHECKED] = "not-checked",
    NULL,
};

static const struct check *first_with(const struct health *health, enum check_status status)
{
    array_each (check, &health->checks)
        if (check->status == status)
            return check;
    return NULL;
}

const struct check *health_failure(const struct health *health)
{
    return first_with(health, CHECK_FAIL);
}

const char *health_verdict(const struct health *health)
{
    if (health_failure(health))
        return "unhealthy";
    return first_with(health, CHECK_WARN) ? "degraded" : "healthy";
}

struct value *health_device_to_value(struct arena *arena, const struct device *device)
{
    struct value *map = value_map(arena);
    value_put_number(arena, map, "index", device->index);
    value_put_text(arena, map, "name", device->name);
    value_put_text(arena, map, "uuid", device->uuid);
    value_put_text(arena, map, "architecture", device->architecture);
    value_put_number(arena, map, "memory", (double)device->memory);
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
    return map;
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

static void print_devices(const struct health *health, struct terminal *terminal)
{
    terminal_print(terminal, STYLE_PLAIN, "  %s: ", device_kind_names[health->kind]);
    terminal_print(terminal, health_failure(health) ? STYLE_RED : STYLE_GREEN, "%s",
                   health_verdict(health));
    const struct device *devices = health->devices.items;
    for (size_t first = 0, next = 0; first < health->devices.count; first = next) {
        while (next < health->devices.count && text_equal(devices[next].name, devices[first].name))
            next++;
        terminal_print(terminal, STYLE_PLAIN, ", %zu x %s (%s, %.0f GiB)", next - first,
                       devices[first].name, devices[first].architecture,
                       (double)devices[first].memory / (1 << 30));
    }
    terminal_print(terminal, STYLE_PLAIN, "%s%s\n", health->driver ? ", " : "",
                   health->driver ? health->driver : "");
}

void health_print(const struct health *health, struct terminal *terminal, bool all_checks)
{
    static const enum style styles[] = {[CHECK_PASS] = STYLE_GREEN,
                                        [CHECK_WARN] = STYLE_YELLOW,
                                        [CHECK_FAIL] = STYLE_RED,
                                        [CHECK_NOT_CHECKED] = STYLE_DIM};
    SCOPED_ARENA(scratch);
    struct table table = {.arena = &scratch};
    array_each (check, &health->checks) {
        if (check->status == CHECK_PASS && !all_checks)
            continue;
        table_start_row(&table);
        table_add(&table, styles[check->status], check_status_names[check->status]);
        table_add(&table, STYLE_PLAIN,
                  check->device < 0 ? check->name
                                    : arena_format(&scratch, "%s %d", check->name, check->device));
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
