/* The child that touches a device, so that a driver which hangs or crashes costs only the child. */
#include <math.h>
#include <stdlib.h>

#include "base/message.h"
#include "healthcheck/health.h"

enum { SIDE = 128, ELEMENTS = SIDE * SIDE };

/* Small whole numbers, so that every sum is exact and any difference at all is a fault. */
static int element(size_t index, uint32_t salt)
{
    return (int)(((uint32_t)index + salt) * 2654435761U >> 26) - 32;
}

static size_t count_wrong(const float *product)
{
    size_t wrong = 0;
    for (size_t i = 0; i < ELEMENTS; i++) {
        int sum = 0;
        for (size_t k = 0; k < SIDE; k++)
            sum += element(i / SIDE * SIDE + k, 0) * element(k * SIDE + i % SIDE, ELEMENTS);
        wrong += product[i] != (float)sum;
    }
    return wrong;
}

static struct check check_compute(struct arena *arena, const struct backend *backend, int index)
{
    struct check check = {.name = "compute", .device = index, .status = CHECK_FAIL};
    float *factors = arena_new_array(arena, float, 2 * (size_t)ELEMENTS);
    float *product = arena_new_array(arena, float, ELEMENTS);
    for (size_t i = 0; i < ELEMENTS; i++) {
        factors[i] = (float)element(i, 0);
        factors[ELEMENTS + i] = (float)element(i, ELEMENTS);
        product[i] = NAN;
    }
    struct error error;
    if (!backend->multiply(index, factors, factors + ELEMENTS, product, SIDE, &error)) {
        check.detail = arena_string(arena, error.message);
        check.advice = "see what else is using the device, and what the kernel log says of it";
        return check;
    }
    size_t wrong = count_wrong(product);
    if (wrong) {
        check.detail = arena_format(arena, "%zu of the %d values of a matrix product are wrong",
                                    wrong, ELEMENTS);
        check.advice = "take this device out of service";
        return check;
    }
    check.status = CHECK_PASS;
    check.detail = arena_format(arena, "a %d x %d matrix product equals the host's", SIDE, SIDE);
    return check;
}

static void send_inventory(struct arena *arena, const struct inventory *inventory,
                           const struct error *problem)
{
    struct value *devices = value_list(arena);
    array_each (device, &inventory->devices)
        value_append(arena, devices, health_device_to_value(arena, device));
    struct value *message = value_map(arena);
    value_put(arena, message, "devices", devices);
    value_put_text(arena, message, "driver", inventory->driver);
    value_put_text(arena, message, "advice", inventory->advice);
    value_put_text(arena, message, "problem", problem ? problem->message : NULL);
    if (problem && problem->cause == CAUSE_ABSENT)
        value_put(arena, message, "absent", value_boolean(true));
    message_send(message);
}

bool health_probe_main(const char *const *arguments, struct error *error)
{
    SCOPED_ARENA(arena);
    const struct backend *backend = backend_named(arguments[0], error);
    if (!backend)
        return false;
    int index = arguments[1] ? (int)strtol(arguments[1], NULL, 10) : -1;

    struct inventory inventory = {0};
    struct error problem;
    bool found = backend->discover(&arena, &inventory, &problem);
    send_inventory(&arena, &inventory, found ? NULL : &problem);
    /* A later probe that finds nothing fails here, since the first one did find its device. */
    if (index > 0 || (found && index == 0)) {
        struct check check = check_compute(&arena, backend, index);
        message_send(health_check_to_value(&arena, &check));
    }

    struct value *finished = value_map(&arena);
    value_put(&arena, finished, "finished", value_boolean(true));
    message_send(finished);
    return true;
}
