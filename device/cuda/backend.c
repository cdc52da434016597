/* Finds `cuda` devices, through the driver API. */
#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"
#include "device/cuda/driver.h"

/* As CUDA_VISIBLE_DEVICES and NVML want it. Only its name tells a MIG instance from a card. */
static const char *format_uuid(struct arena *arena, const char *name, const unsigned char uuid[16])
{
    SCOPED_BUFFER(text);
    buffer_add_text(&text, strstr(name, " MIG ") ? "MIG" : "GPU");
    for (int i = 0; i < 16; i++)
        buffer_format(&text, "%s%02x", i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
                      uuid[i]);
    return buffer_keep(&text, arena);
}

static const char *find_bus(struct arena *arena, int handle)
{
    char bus[32];
    if (cuda.device_bus(bus, sizeof bus, handle) != CUDA_OK)
        return NULL;
    for (char *digit = bus; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit);
    return arena_string(arena, bus);
}

static bool describe(struct arena *arena, int index, struct devices *devices, struct error *error)
{
    const char *doing = arena_format(arena, "asking about device %d", index);
    int handle, major, minor, mode;
    char name[256];
    unsigned char uuid[16];
    size_t memory;
    if (!cuda_check(cuda.device(&handle, index), doing, error) ||
        !cuda_check(cuda.device_name(name, sizeof name, handle), doing, error) ||
        !cuda_check(cuda.device_uuid(uuid, handle), doing, error) ||
        !cuda_check(cuda.device_memory(&memory, handle), doing, error) ||
        !cuda_check(cuda.device_attribute(&major, CUDA_ATTRIBUTE_CAPABILITY_MAJOR, handle), doing,
                    error) ||
        !cuda_check(cuda.device_attribute(&minor, CUDA_ATTRIBUTE_CAPABILITY_MINOR, handle), doing,
                    error))
        return false;
    struct device device = {
        .index = index,
        .vendor = "nvidia",
        .name = arena_string(arena, name),
        .uuid = format_uuid(arena, name, uuid),
        .bus = find_bus(arena, handle),
        .architecture = arena_format(arena, "sm_%d%d", major, minor),
        .memory = memory,
        .admits_one_process =
            cuda.device_attribute(&mode, CUDA_ATTRIBUTE_COMPUTE_MODE, handle) == CUDA_OK &&
            mode != 0,
    };
    array_push(arena, devices, device);
    return true;
}

static bool discover(struct arena *arena, struct inventory *inventory, struct error *error)
{
    int version, count;
    if (!cuda_start(&inventory->advice, error) ||
        !cuda_check(cuda.version(&version), "asking for the driver's version", error) ||
        !cuda_check(cuda.device_count(&count), "counting the devices", error))
        return false;
    inventory->driver = arena_format(arena, "CUDA %d.%d", version / 1000, version % 1000 / 10);
    inventory->advice = "check CUDA_VISIBLE_DEVICES and the container's --gpus option, and whether "
                        "nvidia-smi lists every card";
    for (int index = 0; index < count; index++)
        if (!describe(arena, index, &inventory->devices, error))
            return false;
    return count > 0 || device_error(error, CAUSE_ABSENT, "the NVIDIA driver sees no device");
}

/* By UUID, as the numbers shift when a card falls off the bus. */
static void restrict_to(struct arena *arena, struct environment *environment,
                        const struct devices *chosen)
{
    SCOPED_BUFFER(list);
    array_each (device, chosen)
        buffer_join(&list, ",", device->uuid);
    environment_set(arena, environment, "CUDA_VISIBLE_DEVICES", buffer_text(&list));
}

/* Tests expect numbers in the mask. MIG instances have none, so they keep their UUIDs. */
static void show_to_tests(struct arena *arena, struct environment *environment,
                          const struct devices *chosen)
{
    const char *mask = environment_get(environment, "CUDA_VISIBLE_DEVICES");
    if (!mask && text_starts_with(chosen->items[0].uuid, "MIG"))
        restrict_to(arena, environment, chosen);
    else
        environment_set(arena, environment, "CUDA_VISIBLE_DEVICES",
                        backend_narrow_mask(arena, mask, chosen));
}

extern const struct test_kernels cuda_test_kernels;

const struct backend cuda_backend = {
    .kind = DEVICE_CUDA,
    .discover = discover,
    .restrict_to = restrict_to,
    .show_to_tests = show_to_tests,
    .test_kernels = &cuda_test_kernels,
};
