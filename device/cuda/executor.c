/*
 * Runs kernels on `cuda`, through the driver API. Copies use the default stream, which waits for
 * the others and which they wait for, so one device needs no synchronising until the end.
 */
#include "device/cuda/executor.h"

#include "device/cuda/compile/compilers.h"

struct cuda_devices cuda_devices;

/* Failures are ignored: a kernel that uses an unreachable peer's memory faults. */
static void enable_peer_access(const struct cuda_device *added)
{
    for (const struct cuda_device *peer = cuda_devices.all; peer < cuda_devices.all + MOST_DEVICES;
         peer++) {
        if (!peer->context || peer == added)
            continue;
        cuda.set_context(peer->context);
        cuda.enable_peer(added->context, 0);
        cuda.set_context(added->context);
        cuda.enable_peer(peer->context, 0);
    }
}

static bool open_device(int index, struct error *error)
{
    const char *doing = "opening the device";
    const char *advice;
    struct cuda_device *device = &cuda_devices.all[index];
    if (device == cuda_devices.current)
        return true;
    if (!device->context) {
        void *context;
        if ((!cuda_devices.opened && !cuda_start(&advice, error)) ||
            !cuda_check(cuda.device(&device->handle, index), doing, error) ||
            !cuda_check(cuda.retain_context(&context, device->handle), doing, error))
            return false;
        device->context = context;
        cuda_devices.opened++;
        enable_peer_access(device);
    }
    cuda_devices.current = device;
    return cuda_check(cuda.set_context(device->context), doing, error);
}

/*
 * Calls that may block on a running kernel come before any launch, as a kernel may spin on another.
 */
static bool prepare(const struct launch *launch, bool overlap, struct error *error)
{
    if (!open_device(launch->device, error))
        return false;
    void **stream = &cuda_devices.current->streams[launch->stream];
    return !overlap || *stream ||
           cuda_check(cuda.create_stream(stream, 0), "making a stream", error);
}

/* Above 48 KiB, static shared memory included, a kernel has to ask. */
static bool allow_shared(const struct launch *launch, struct error *error)
{
    return !launch->shared || cuda_check(cuda.set_function_attribute(
                                             launch->kernel->function,
                                             CUDA_FUNCTION_MAX_DYNAMIC_SHARED, (int)launch->shared),
                                         "asking for that much shared memory", error);
}

static bool start(const struct launch *launch, bool overlap, struct error *error)
{
    if (launch->kernel->signature.kind == GRIDCI_LAUNCHER)
        return open_device(launch->device, error) && cuda_call_launcher(launch, error);
    const unsigned *grid = launch->grid;
    const unsigned *block = launch->block;
    void *stream = overlap ? cuda_devices.all[launch->device].streams[launch->stream] : NULL;
    return open_device(launch->device, error) && allow_shared(launch, error) &&
           cuda_check(cuda.launch(launch->kernel->function, grid[0], grid[1], grid[2], block[0],
                                  block[1], block[2], launch->shared, stream, launch->arguments,
                                  NULL),
                      "the launch was refused", error);
}

static bool start_all(const struct launches *launches, struct error *error)
{
    bool overlap = launches_overlap(launches);
    array_each (launch, launches)
        if (!prepare(launch, overlap, error))
            return false;
    array_each (launch, launches)
        if (!start(launch, overlap, error))
            return false;
    return true;
}

/* A launcher may use streams of its own, which have no order with the default one. */
static bool has_launcher(const struct launches *launches)
{
    array_each (launch, launches)
        if (launch->kernel->signature.kind == GRIDCI_LAUNCHER)
            return true;
    return false;
}

static bool run(const struct launches *launches, struct error *error)
{
    if (cuda_devices.opened == 1 && !has_launcher(launches))
        return start_all(launches, error);
    return cuda_finish(error) && start_all(launches, error) && cuda_finish(error);
}

/*
 * Makes later work on any stream wait for earlier work on all of them. A driver for CUDA 12.4 or
 * earlier can do that only by waiting itself, which adds some microseconds to a time.
 */
static cuda_result join_streams(const struct cuda_device *device)
{
    if (!cuda.record_context || !cuda.hold_context)
        return cuda.synchronize();
    cuda_result result = cuda.record_context(device->context, device->events[2]);
    return result != CUDA_OK ? result : cuda.hold_context(device->context, device->events[2]);
}

/* The cache flush also keeps the device busy during the launch, which hides its latency. */
static bool time_launches(const struct launches *launches, double *seconds, struct error *error)
{
    const char *doing = "timing the kernel";
    struct cuda_device *device = cuda_devices.current;
    void **events = device->events;
    if (!device->cache_wipe &&
        (!cuda_check(cuda.create_event(&events[0], 0), doing, error) ||
         !cuda_check(cuda.create_event(&events[1], 0), doing, error) ||
         !cuda_check(cuda.create_event(&events[2], CUDA_EVENT_UNTIMED), doing, error) ||
         !cuda_check(cuda.allocate(&device->cache_wipe, CACHE_WIPE_SIZE), doing, error)))
        return false;

    float milliseconds = 0;
    bool joins = has_launcher(launches);
    bool timed =
        cuda_check(cuda.fill_words(device->cache_wipe, 0, CACHE_WIPE_SIZE / 4), doing, error) &&
        (!joins || cuda_check(join_streams(device), doing, error)) &&
        cuda_check(cuda.record_event(events[0], NULL), doing, error) &&
        start_all(launches, error) && (!joins || cuda_check(join_streams(device), doing, error)) &&
        cuda_check(cuda.record_event(events[1], NULL), doing, error) && cuda_finish(error) &&
        cuda_check(cuda.event_time(&milliseconds, events[0], events[1]), doing, error);
    *seconds = milliseconds / 1e3;
    return timed;
}

const struct executor cuda_executor = {
    .kind = DEVICE_CUDA,
    .forms = FORM_CUDA_C | FORM_CUDA_IMAGE,
    .has_launchers = true,
    .has_variables = true,
    .identify = cuda_identify,
    .compile = cuda_compile,
    .open = open_device,
    .load = cuda_load,
    .allocate = cuda_allocate_region,
    .release = cuda_release_region,
    .upload = cuda_queue_upload,
    .download = cuda_queue_download,
    .run = run,
    .finish = cuda_finish,
    .time = time_launches,
    .map_tensor = cuda_map_tensor,
};
