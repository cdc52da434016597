/* Finds `opencl` devices, and `xpu` devices, which are Intel's GPUs among them. */
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "device/opencl/api.h"

static const char *find_vendor(void *handle)
{
    static const struct {
        uint32_t id;
        const char *name;
    } vendors[] = {{0x1002, "amd"}, {0x1022, "amd"}, {0x10DE, "nvidia"}, {0x8086, "intel"}};
    uint32_t id = 0;
    opencl.device_info(handle, OPENCL_DEVICE_VENDOR_ID, sizeof id, &id, NULL);
    for (size_t i = 0; i < COUNT_OF(vendors); i++)
        if (vendors[i].id == id)
            return vendors[i].name;
    return NULL;
}

static const char *find_bus(struct arena *arena, void *handle)
{
    struct opencl_bus bus;
    if (opencl.device_info(handle, OPENCL_DEVICE_BUS, sizeof bus, &bus, NULL) != OPENCL_OK)
        return NULL;
    return arena_format(arena, "%04x:%02x:%02x.%x", bus.domain, bus.bus, bus.device, bus.function);
}

/* A device's version is "OpenCL 3.0", then whatever its vendor likes. */
static const char *find_architecture(struct arena *arena, void *handle)
{
    struct strings words =
        text_split(arena, opencl_device_text(arena, handle, OPENCL_DEVICE_VERSION), " ");
    return arena_format(arena, "opencl-%s", words.count > 1 ? words.items[1] : "1.2");
}

static bool list(struct arena *arena, enum device_kind kind, struct inventory *inventory,
                 struct error *error)
{
    struct opencl_devices handles = {0};
    if (!opencl_list(arena, kind, &handles, error))
        return false;
    array_each (handle, &handles) {
        struct device device = {
            .index = (int)inventory->devices.count,
            .vendor = find_vendor(*handle),
            .name = text_trim(arena, opencl_device_text(arena, *handle, OPENCL_DEVICE_NAME)),
            .bus = find_bus(arena, *handle),
            .architecture = find_architecture(arena, *handle),
        };
        opencl.device_info(*handle, OPENCL_DEVICE_MEMORY, sizeof device.memory, &device.memory,
                           NULL);
        array_push(arena, &inventory->devices, device);
        if (!device.index)
            inventory->driver =
                arena_format(arena, "%s %s", opencl_platform_name(arena, *handle),
                             opencl_device_text(arena, *handle, OPENCL_DRIVER_VERSION));
    }
    return true;
}

static bool discover_opencl(struct arena *arena, struct inventory *inventory, struct error *error)
{
    inventory->advice = "install an OpenCL loader and the device's driver for it, and check "
                        "/etc/OpenCL/vendors and " OPENCL_VISIBLE_VARIABLE;
    return list(arena, DEVICE_OPENCL, inventory, error);
}

static bool discover_xpu(struct arena *arena, struct inventory *inventory, struct error *error)
{
    inventory->advice = "check ZE_AFFINITY_MASK, that intel-opencl-icd is installed, and that this "
                        "user may open /dev/dri";
    return list(arena, DEVICE_XPU, inventory, error);
}

static void restrict_opencl(struct arena *arena, struct environment *environment,
                            const struct devices *chosen)
{
    const char *mask = environment_get(environment, OPENCL_VISIBLE_VARIABLE);
    environment_set(arena, environment, OPENCL_VISIBLE_VARIABLE,
                    backend_narrow_mask(arena, mask, chosen));
}

static int compare_entries(const void *left, const void *right)
{
    double a = strtod(*(const char *const *)left, NULL);
    double b = strtod(*(const char *const *)right, NULL);
    return (a > b) - (a < b);
}

/* Intel's mask, of cards or of card.tile, hides devices but never reorders them. */
static void restrict_xpu(struct arena *arena, struct environment *environment,
                         const struct devices *chosen)
{
    const char *mask = environment_get(environment, "ZE_AFFINITY_MASK");
    struct strings entries = text_split(arena, mask ? mask : "", ", ");
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
    environment_set(arena, environment, "ZE_AFFINITY_MASK",
                    backend_narrow_mask(arena, text_join(arena, &entries, ","), chosen));
}

/* OpenCL may be only a CPU driver, so `auto` never chooses it. */
static bool never(void)
{
    return false;
}

static bool has_render_nodes(void)
{
    return access("/dev/dri", F_OK) == 0 || access("/dev/dxg", F_OK) == 0;
}

extern const struct test_kernels opencl_test_kernels;

const struct backend opencl_backend = {
    .kind = DEVICE_OPENCL,
    .is_likely = never,
    .discover = discover_opencl,
    .restrict_to = restrict_opencl,
    .test_kernels = &opencl_test_kernels,
};

const struct backend xpu_backend = {
    .kind = DEVICE_XPU,
    .is_likely = has_render_nodes,
    .discover = discover_xpu,
    .restrict_to = restrict_xpu,
    .test_kernels = &opencl_test_kernels,
};
