#include "device/opencl/api.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/library.h"
#include "base/text.h"

enum { MOST_PLATFORMS = 16, INTEL = 0x8086 };

struct opencl_api opencl;

#define SYMBOL(member, symbol, ...) {symbol, offsetof(struct opencl_api, member)},
static const struct symbol symbols[] = {OPENCL_FUNCTIONS(SYMBOL)};

/* Errors that the code under test causes. Any other is the machine's fault. */
static const struct error_code {
    opencl_result code;
    const char *name;
    enum device_cause cause;
} user_errors[] = {
    {-4, "CL_MEM_OBJECT_ALLOCATION_FAILURE", CAUSE_OUT_OF_MEMORY},
    {-5, "CL_OUT_OF_RESOURCES", CAUSE_FAULT}, /* how most drivers report an illegal address */
    {-11, "CL_BUILD_PROGRAM_FAILURE", CAUSE_OTHER},
    {-14, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", CAUSE_FAULT},
    {-30, "CL_INVALID_VALUE", CAUSE_OTHER},
    {-36, "CL_INVALID_COMMAND_QUEUE", CAUSE_FAULT}, /* NVIDIA's, after a kernel has faulted */
    {-38, "CL_INVALID_MEM_OBJECT", CAUSE_OTHER},
    {-43, "CL_INVALID_BUILD_OPTIONS", CAUSE_OTHER},
    {-46, "CL_INVALID_KERNEL_NAME", CAUSE_OTHER},
    {-49, "CL_INVALID_ARG_INDEX", CAUSE_OTHER},
    {-50, "CL_INVALID_ARG_VALUE", CAUSE_OTHER},
    {-51, "CL_INVALID_ARG_SIZE", CAUSE_OTHER},
    {-52, "CL_INVALID_KERNEL_ARGS", CAUSE_OTHER},
    {-54, "CL_INVALID_WORK_GROUP_SIZE", CAUSE_OTHER},
    {-55, "CL_INVALID_WORK_ITEM_SIZE", CAUSE_OTHER},
    {-61, "CL_INVALID_BUFFER_SIZE", CAUSE_OUT_OF_MEMORY},
    {-63, "CL_INVALID_GLOBAL_WORK_SIZE", CAUSE_OTHER},
};

bool opencl_check(opencl_result result, const char *doing, struct error *error)
{
    if (result == OPENCL_OK)
        return true;
    for (const struct error_code *known = user_errors; known < user_errors + COUNT_OF(user_errors);
         known++)
        if (known->code == result)
            return device_error(error, known->cause, "%s: %s (%d)", doing, known->name, result);
    return error_set(error, STATUS_MACHINE, "%s: OpenCL error %d", doing, result);
}

static const char *query_text(struct arena *arena, opencl_result (*query)(void *, OPENCL_INFO),
                              void *handle, uint32_t what)
{
    size_t size = 0;
    query(handle, what, 0, NULL, &size);
    char *text = arena_allocate(arena, size + 1);
    query(handle, what, size, text, NULL);
    return text;
}

const char *opencl_device_text(struct arena *arena, void *device, uint32_t what)
{
    return query_text(arena, opencl.device_info, device, what);
}

const char *opencl_platform_name(struct arena *arena, void *device)
{
    void *platform = NULL;
    opencl.device_info(device, OPENCL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    return query_text(arena, opencl.platform_info, platform, OPENCL_PLATFORM_NAME);
}

const char *opencl_build_log(struct arena *arena, const struct opencl_session *session,
                             void *program)
{
    size_t size = 0;
    opencl.build_info(program, session->device, OPENCL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *text = arena_allocate(arena, size + 1);
    opencl.build_info(program, session->device, OPENCL_PROGRAM_BUILD_LOG, size, text, NULL);
    return text;
}

/* A `vendor` of 0 stands for any. */
static struct opencl_devices find(struct arena *arena, uint64_t types, uint32_t vendor)
{
    struct opencl_devices found = {0};
    void *platforms[MOST_PLATFORMS];
    uint32_t platform_count = 0;
    if (opencl.platforms(MOST_PLATFORMS, platforms, &platform_count) != OPENCL_OK)
        return found;
    for (uint32_t i = 0; i < MIN(platform_count, MOST_PLATFORMS); i++) {
        void *devices[MOST_DEVICES];
        uint32_t count = 0;
        if (opencl.devices(platforms[i], types, MOST_DEVICES, devices, &count) != OPENCL_OK)
            continue;
        for (uint32_t k = 0; k < MIN(count, MOST_DEVICES); k++) {
            uint32_t vendor_id = 0;
            opencl.device_info(devices[k], OPENCL_DEVICE_VENDOR_ID, sizeof vendor_id, &vendor_id,
                               NULL);
            if (!vendor || vendor_id == vendor)
                array_push(arena, &found, devices[k]);
        }
    }
    return found;
}

/* As with CUDA's list, the first entry that names no device ends it. */
static struct opencl_devices keep_visible(struct arena *arena, struct opencl_devices all)
{
    const char *list = getenv(OPENCL_VISIBLE_VARIABLE);
    if (!list)
        return all;
    struct opencl_devices visible = {0};
    struct strings entries = text_split(arena, list, ",");
    array_each (entry, &entries) {
        char *end;
        size_t index = strtoul(*entry, &end, 10);
        if (*end || index >= all.count)
            break;
        array_push(arena, &visible, all.items[index]);
    }
    return visible;
}

bool opencl_list(struct arena *arena, enum device_kind kind, struct opencl_devices *devices,
                 struct error *error)
{
    static const char *const names[] = {"libOpenCL.so.1",
                                        "/System/Library/Frameworks/OpenCL.framework/OpenCL", NULL};
    void *library = library_open(names, error);
    if (!library)
        return device_error(error, CAUSE_ABSENT, "no OpenCL: libOpenCL.so.1 cannot be loaded");
    if (!library_bind(library, symbols, COUNT_OF(symbols), &opencl, error))
        return false;

    if (kind == DEVICE_XPU) {
        *devices = find(arena, OPENCL_TYPE_GPU, INTEL);
        return devices->count || device_error(error, CAUSE_ABSENT, "OpenCL lists no Intel GPU");
    }
    *devices = find(arena, OPENCL_TYPE_GPU | OPENCL_TYPE_ACCELERATOR, 0);
    *devices = keep_visible(arena, devices->count ? *devices : find(arena, OPENCL_TYPE_CPU, 0));
    return devices->count || device_error(error, CAUSE_ABSENT, "OpenCL lists no device");
}

bool opencl_open(enum device_kind kind, int index, struct opencl_session *session,
                 struct error *error)
{
    SCOPED_ARENA(scratch);
    struct opencl_devices devices = {0};
    if (!opencl_list(&scratch, kind, &devices, error))
        return false;
    if (!devices.items || (size_t)index >= devices.count)
        return device_error(error, CAUSE_ABSENT, "OpenCL has no device %d", index);

    opencl_result result;
    session->device = devices.items[index];
    session->context = opencl.create_context(NULL, 1, &session->device, NULL, NULL, &result);
    if (result == OPENCL_OK)
        session->queue =
            opencl.create_queue(session->context, session->device, OPENCL_QUEUE_PROFILING, &result);
    return opencl_check(result, "opening the device", error) ||
           error_set(error, STATUS_MACHINE, "opening the device: OpenCL error %d", result);
}
