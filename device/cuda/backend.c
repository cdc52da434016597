/* Finds and checks `cuda` devices, through the driver API. */
#include "base/buffer.h"
#include "device/cuda/driver.h"

static const char multiply_ptx[] = {
#include "device/cuda/multiply.ptx.bytes"
};

static const char *spell_uuid(struct arena *arena, const unsigned char uuid[16])
{
    SCOPED_BUFFER(text);
    buffer_add_text(&text, "GPU");
    for (int i = 0; i < 16; i++)
        buffer_format(&text, "%s%02x", i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
                      uuid[i]);
    return buffer_keep(&text, arena);
}

static bool describe(struct arena *arena, int index, struct devices *devices, struct error *error)
{
    const char *doing = arena_format(arena, "asking about device %d", index);
    int handle, major, minor;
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
        .name = arena_string(arena, name),
        .uuid = spell_uuid(arena, uuid),
        .architecture = arena_format(arena, "sm_%d%d", major, minor),
        .memory = memory,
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

/* By UUID, as an index would count among all the machine's devices, not the inherited ones. */
static void restrict_to(struct arena *arena, struct environment *environment,
                        const struct devices *chosen)
{
    SCOPED_BUFFER(list);
    array_each (device, chosen)
        buffer_join(&list, ",", device->uuid);
    environment_set(arena, environment, "CUDA_VISIBLE_DEVICES", buffer_text(&list));
}

static bool multiply(int index, const float *a, const float *b, float *c, unsigned side,
                     struct error *error)
{
    const char *doing = "multiplying matrices";
    const float *on_host[] = {a, b, c};
    device_address on_device[3];
    size_t size = sizeof(float) * side * side;
    if (!cuda_open(index, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(on_device); i++)
        if (!cuda_check(cuda.allocate(&on_device[i], size), doing, error) ||
            !cuda_check(cuda.upload(on_device[i], on_host[i], size), doing, error))
            return false;

    void *module, *function;
    void *arguments[] = {&on_device[0], &on_device[1], &on_device[2]};
    return cuda_check(cuda.load_module(&module, multiply_ptx), doing, error) &&
           cuda_check(cuda.get_function(&function, module, "multiply"), doing, error) &&
           cuda_check(cuda.launch(function, side, 1, 1, side, 1, 1, 0, NULL, arguments, NULL),
                      doing, error) &&
           cuda_check(cuda.download(c, on_device[2], size), doing, error);
}

const struct backend cuda_backend = {
    .kind = DEVICE_CUDA,
    .discover = discover,
    .restrict_to = restrict_to,
    .multiply = multiply,
};
