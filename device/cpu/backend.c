/* The host's processors, as one device. */
#include <sys/utsname.h>

#include "base/os.h"
#include "device/backend.h"

static bool discover(struct arena *arena, struct inventory *inventory, struct error *error)
{
    struct utsname system;
    if (uname(&system) != 0)
        return error_system(error, "cannot ask for the system's name");
    struct device device = {
        .name = os_processor_name(arena),
        .architecture = arena_string(arena, system.machine),
        .memory = os_memory_size(),
    };
    array_push(arena, &inventory->devices, device);
    inventory->advice = "the processors count as one device; set devices to 1 for cpu";
    return true;
}

static bool multiply(int index, const float *a, const float *b, float *c, unsigned side,
                     struct error *error)
{
    if (index != 0)
        return device_error(error, CAUSE_ABSENT, "cpu has no device %d", index);
    memset(c, 0, sizeof(float) * side * side);
    for (size_t row = 0; row < side; row++)
        for (size_t k = 0; k < side; k++)
            for (size_t column = 0; column < side; column++)
                c[row * side + column] += a[row * side + k] * b[k * side + column];
    return true;
}

const struct backend cpu_backend = {.kind = DEVICE_CPU, .discover = discover, .multiply = multiply};
