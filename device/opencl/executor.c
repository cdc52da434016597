/* Runs kernels on `opencl` and `xpu`. A grid is a count of work-groups, and a block their size. */
#include "device/opencl/executor.h"

#include <stdlib.h>
#include <sys/param.h>

#include "device/image.h"
#include "device/opencl/api.h"

/* OpenCL has handles and no addresses, so an address is a buffer's number above an offset. */
enum { OFFSET_BITS = 40, MOST_BUFFERS = 4096 };

static struct opencl_device {
    struct opencl_session session;
    void *streams[MOST_STREAMS];
    void *cache_wipe;
    size_t cache_wipe_size;
} devices[MOST_DEVICES], *current;

static struct memory {
    void *handle; /* NULL: free */
    size_t size;
    const struct opencl_device *device;
} buffers[MOST_BUFFERS]; /* the first is not used, as its address is NULL */

struct handles ARRAY_OF(void *);

static struct memory *buffer_at(device_address address)
{
    return &buffers[address >> OFFSET_BITS];
}

static size_t offset_of(device_address address)
{
    return address & ((1ULL << OFFSET_BITS) - 1);
}

static bool open_device(enum device_kind kind, int index, struct error *error)
{
    current = &devices[index];
    if (current->session.queue)
        return true;
    /* PoCL would compile a kernel again at its first launch, within the test's timeout. */
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", false);
    return opencl_open(kind, index, &current->session, error);
}

static bool load(const char *path, struct kernel *kernels, size_t count, struct error *error)
{
    const char *doing = "loading the kernel";
    const struct opencl_session *session = &current->session;
    SCOPED_ARENA(arena);
    struct image image;
    if (!image_read(&arena, path, count, &image, error))
        return false;
    opencl_result result;
    const unsigned char *bytes = (const unsigned char *)image.bytes;
    void *program = opencl.program_from_binary(session->context, 1, &session->device, &image.size,
                                               &bytes, NULL, &result);
    if (!opencl_check(result, doing, error) ||
        !opencl_check(opencl.build(program, 1, &session->device, "", NULL, NULL), doing, error))
        return false;
    for (size_t i = 0; i < count && result == OPENCL_OK; i++) {
        const struct image_kernel *kernel = &image.kernels.items[i];
        kernels[i] = (struct kernel){opencl.create_kernel(program, kernel->name, &result), program,
                                     kernel->signature};
    }
    return opencl_check(result, doing, error);
}

static bool allocate(size_t size, bool fence, struct region *region, struct error *error)
{
    (void)fence;
    size_t number = 1;
    while (number < MOST_BUFFERS && buffers[number].handle)
        number++;
    if (number == MOST_BUFFERS)
        return device_error(error, CAUSE_OUT_OF_MEMORY, "there are %zu buffers already", number);
    opencl_result result;
    void *handle =
        opencl.create_buffer(current->session.context, OPENCL_READ_WRITE, size, NULL, &result);
    buffers[number] = (struct memory){handle, size, current};
    *region = (struct region){(device_address)number << OFFSET_BITS, size};
    return opencl_check(result, "allocating a buffer", error);
}

static void release(const struct region *region)
{
    opencl.release_buffer(buffer_at(region->address)->handle);
    buffer_at(region->address)->handle = NULL;
}

/* A write that blocks may still not have reached the device, which other queues would notice. */
static bool upload(device_address to, const void *from, size_t size, struct error *error)
{
    const char *doing = "copying to the device";
    void *queue = current->session.queue;
    return opencl_check(opencl.upload(queue, buffer_at(to)->handle, true, offset_of(to), size, from,
                                      0, NULL, NULL),
                        doing, error) &&
           opencl_check(opencl.finish(queue), doing, error);
}

static bool download(void *to, device_address from, size_t size, struct error *error)
{
    return opencl_check(opencl.download(current->session.queue, buffer_at(from)->handle, true,
                                        offset_of(from), size, to, 0, NULL, NULL),
                        "copying from the device", error);
}

/* The part of a buffer from `address` on, as a buffer in its own right. */
static bool make_view(const struct launch *launch, device_address address, void **view,
                      struct error *error)
{
    const struct memory *buffer = buffer_at(address);
    if (buffer->device != &devices[launch->device])
        return device_error(error, CAUSE_UNSUPPORTED,
                            "OpenCL cannot reach another device's buffer");
    opencl_result result;
    size_t part[] = {offset_of(address), buffer->size - offset_of(address)};
    *view = opencl.create_sub_buffer(buffer->handle, 0, OPENCL_BUFFER_REGION, part, &result);
    if (result == OPENCL_MISALIGNED_SUB_BUFFER)
        return device_error(error, CAUSE_UNSUPPORTED,
                            "OpenCL cannot point at this offset within a buffer");
    return opencl_check(result, "pointing into a buffer", error);
}

static bool set_arguments(struct arena *arena, const struct launch *launch, struct handles *views,
                          struct error *error)
{
    const struct gridci_signature *signature = &launch->kernel->signature;
    for (unsigned i = 0; i < signature->count; i++) {
        const void *value = launch->arguments[i];
        size_t size = launch->sizes[i];
        void *view = NULL;
        if (signature->parameters[i].type_class == GRIDCI_LOCAL) {
            size = launch->shared;
        } else if (signature->parameters[i].is_pointer) {
            device_address address = *(const device_address *)value;
            if (address && !make_view(launch, address, &view, error))
                return false;
            if (view)
                array_push(arena, views, view);
            value = &view;
        }
        if (!opencl_check(opencl.set_argument(launch->kernel->function, i, size, value),
                          arena_format(arena, "setting parameter %u", i + 1), error))
            return false;
    }
    return true;
}

static bool start(const struct launch *launch, void **event, struct error *error)
{
    struct opencl_device *device = &devices[launch->device];
    void **queue = &device->streams[launch->stream];
    opencl_result result = OPENCL_OK;
    if (!*queue)
        *queue = opencl.create_queue(device->session.context, device->session.device,
                                     OPENCL_QUEUE_PROFILING, &result);
    size_t global[3], local[3];
    for (int i = 0; i < 3; i++) {
        local[i] = launch->block[i];
        global[i] = local[i] * launch->grid[i];
    }
    return opencl_check(result, "making a queue", error) &&
           opencl_check(opencl.launch(*queue, launch->kernel->function, 3, NULL, global, local, 0,
                                      NULL, event),
                        "the launch was refused", error) &&
           opencl_check(opencl.flush(*queue), "the launch was refused", error);
}

/* From the first start to the last end. It releases the events. */
static double span_of(const struct handles *events)
{
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;
    array_each (event, events) {
        uint64_t started = 0;
        uint64_t ended = 0;
        opencl.event_timing(*event, OPENCL_COMMAND_STARTED, sizeof started, &started, NULL);
        opencl.event_timing(*event, OPENCL_COMMAND_ENDED, sizeof ended, &ended, NULL);
        opencl.release_event(*event);
        first = MIN(first, started);
        last = MAX(last, ended);
    }
    return (double)(last - first) / 1e9;
}

static bool run_timed(const struct launches *launches, double *seconds, struct error *error)
{
    SCOPED_ARENA(arena);
    struct handles views = {0};
    struct handles events = {0};
    bool ran = true;
    for (size_t i = 0; ran && i < launches->count; i++) {
        void *event;
        ran = set_arguments(&arena, &launches->items[i], &views, error) &&
              start(&launches->items[i], &event, error);
        if (ran)
            array_push(&arena, &events, event);
    }
    for (size_t i = 0; i < events.count; i++) {
        const struct launch *launch = &launches->items[i];
        opencl_result result = opencl.finish(devices[launch->device].streams[launch->stream]);
        ran = ran && opencl_check(result, "the kernel failed", error);
    }
    *seconds = span_of(&events);
    array_each (view, &views)
        opencl.release_buffer(*view);
    return ran;
}

static bool run(const struct launches *launches, struct error *error)
{
    double seconds;
    return run_timed(launches, &seconds, error);
}

static bool time_launches(const struct launches *launches, double *seconds, struct error *error)
{
    const char *doing = "emptying the device's caches";
    const struct opencl_session *session = &current->session;
    const uint64_t zero = 0;
    opencl_result result = OPENCL_OK;
    if (!current->cache_wipe) {
        uint64_t largest = CACHE_WIPE_SIZE;
        opencl.device_info(session->device, OPENCL_DEVICE_LARGEST_BUFFER, sizeof largest, &largest,
                           NULL);
        current->cache_wipe_size = MIN(largest, CACHE_WIPE_SIZE) & -sizeof zero;
        current->cache_wipe = opencl.create_buffer(session->context, OPENCL_READ_WRITE,
                                                   current->cache_wipe_size, NULL, &result);
    }
    return opencl_check(result, doing, error) &&
           opencl_check(opencl.fill(session->queue, current->cache_wipe, &zero, sizeof zero, 0,
                                    current->cache_wipe_size, 0, NULL, NULL),
                        doing, error) &&
           opencl_check(opencl.finish(session->queue), doing, error) &&
           run_timed(launches, seconds, error);
}

/* The two kinds differ only in which devices they list. */
#define OPENCL_EXECUTOR(name, its_kind)                                                            \
    static const char *name##_identify(struct arena *arena, const struct kernel_source *source,    \
                                       struct hash *hash, struct error *error)                     \
    {                                                                                              \
        (void)source;                                                                              \
        return opencl_identify(its_kind, arena, hash, error);                                      \
    }                                                                                              \
    static bool name##_compile(const struct kernel_source *source, const char *scratch,            \
                               struct compiled *output, struct error *error)                       \
    {                                                                                              \
        (void)scratch;                                                                             \
        return opencl_compile(its_kind, source, &output->bytes, error);                            \
    }                                                                                              \
    static bool name##_open(int index, struct error *error)                                        \
    {                                                                                              \
        return open_device(its_kind, index, error);                                                \
    }                                                                                              \
    const struct executor name = {                                                                 \
        .kind = its_kind,                                                                          \
        .forms = FORM_OPENCL_C,                                                                    \
        .identify = name##_identify,                                                               \
        .compile = name##_compile,                                                                 \
        .open = name##_open,                                                                       \
        .load = load,                                                                              \
        .allocate = allocate,                                                                      \
        .release = release,                                                                        \
        .upload = upload,                                                                          \
        .download = download,                                                                      \
        .run = run,                                                                                \
        .time = time_launches,                                                                     \
    }

OPENCL_EXECUTOR(opencl_executor, DEVICE_OPENCL);
OPENCL_EXECUTOR(xpu_executor, DEVICE_XPU);
