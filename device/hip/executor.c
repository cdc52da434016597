/*
 * Runs kernels on `hip`. Its regions have no fence: HIP's calls for mapping pages are not the same
 * in all the versions that gridci runs on.
 */
#include "device/hip/executor.h"

#include "device/hip/api.h"
#include "device/image.h"

static struct hip_device {
    bool opened;
    void *streams[MOST_STREAMS];
    void *events[2];
    device_address cache_wipe;
} devices[MOST_DEVICES];

static int current = -1;

static bool open_device(int index, struct error *error)
{
    if (index == current)
        return true;
    if (devices[index].opened ? !hip_check(hip.set_device(index), "changing devices", error)
                              : !hip_open(index, error))
        return false;
    for (int peer = 0; !devices[index].opened && peer < MOST_DEVICES; peer++) {
        if (!devices[peer].opened)
            continue;
        hip.set_device(peer);
        hip.enable_peer(index, 0);
        hip.set_device(index);
        hip.enable_peer(peer, 0);
    }
    devices[index].opened = true;
    current = index;
    return true;
}

static bool upload(device_address to, const void *from, size_t size, struct error *error)
{
    return hip_check(hip.upload(to, from, size), "copying to the device", error);
}

static bool download(void *to, device_address from, size_t size, struct error *error)
{
    return hip_check(hip.download(to, from, size), "copying from the device", error);
}

static bool load(const char *path, struct kernel *kernels, size_t count, struct error *error)
{
    SCOPED_ARENA(arena);
    struct image image;
    void *module;
    if (!image_read(&arena, path, count, &image, error) ||
        !hip_check(hip.load_module(&module, image.bytes), "loading the kernel", error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *name = image.kernels.items[i].name;
        const char *signature = arena_format(&arena, "gridci_signature_%zu", i);
        device_address address;
        size_t size;
        kernels[i].module = module;
        if (!hip_check(hip.get_function(&kernels[i].function, module, name), name, error) ||
            !hip_check(hip.get_global(&address, &size, module, signature), name, error) ||
            !download(&kernels[i].signature, address, sizeof kernels[i].signature, error))
            return false;
    }
    return true;
}

static bool allocate(size_t size, bool fence, struct region *region, struct error *error)
{
    (void)fence;
    *region = (struct region){.size = size};
    return hip_check(hip.allocate(&region->address, size), "allocating a buffer", error);
}

static void release(const struct region *region)
{
    hip.release(region->address);
}

static bool start_all(const struct launches *launches, struct error *error)
{
    bool overlap = launches_overlap(launches);
    array_each (launch, launches) {
        void **stream = &devices[launch->device].streams[launch->stream];
        if (overlap && !*stream &&
            (!open_device(launch->device, error) ||
             !hip_check(hip.create_stream(stream), "making a stream", error)))
            return false;
    }
    array_each (launch, launches) {
        const unsigned *grid = launch->grid;
        const unsigned *block = launch->block;
        void *stream = overlap ? devices[launch->device].streams[launch->stream] : NULL;
        if (!open_device(launch->device, error) ||
            !hip_check(hip.launch(launch->kernel->function, grid[0], grid[1], grid[2], block[0],
                                  block[1], block[2], launch->shared, stream, launch->arguments,
                                  NULL),
                       "the launch was refused", error))
            return false;
    }
    return true;
}

static bool run(const struct launches *launches, struct error *error)
{
    if (!start_all(launches, error))
        return false;
    array_each (launch, launches)
        if (!open_device(launch->device, error) ||
            !hip_check(hip.synchronize(), "the kernel failed", error))
            return false;
    return true;
}

static bool time_launches(const struct launches *launches, double *seconds, struct error *error)
{
    const char *doing = "timing the kernel";
    struct hip_device *device = &devices[current];
    void **events = device->events;
    if (!device->cache_wipe &&
        (!hip_check(hip.create_event(&events[0]), doing, error) ||
         !hip_check(hip.create_event(&events[1]), doing, error) ||
         !hip_check(hip.allocate(&device->cache_wipe, CACHE_WIPE_SIZE), doing, error)))
        return false;

    float milliseconds = 0;
    bool timed = hip_check(hip.fill(device->cache_wipe, 0, CACHE_WIPE_SIZE), doing, error) &&
                 hip_check(hip.record_event(events[0], NULL), doing, error) &&
                 start_all(launches, error) &&
                 hip_check(hip.record_event(events[1], NULL), doing, error) &&
                 hip_check(hip.synchronize(), "the kernel failed", error) &&
                 hip_check(hip.event_time(&milliseconds, events[0], events[1]), doing, error);
    *seconds = milliseconds / 1e3;
    return timed;
}

const struct executor hip_executor = {
    .kind = DEVICE_HIP,
    .forms = FORM_CUDA_C,
    .identify = hip_identify,
    .compile = hip_compile,
    .open = open_device,
    .load = load,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .run = run,
    .time = time_launches,
};
