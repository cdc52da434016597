/* What else is using a device. Process ids mean nothing across containers, so none is looked at. */
#include <sys/param.h>

#include "healthcheck/nvidia/nvidia.h"

enum {
    IDLE_USE = 32 << 20, /* less than any context takes */
    ROOM_TO_OPEN = 1 << 30,
    MOST_PROCESSES = 256,
    WAIT_SECONDS = 3, /* for memory to come back, counted from when some last did */
};
#define SHARE_TO_WARN 0.5
#define SHARE_TO_FAIL 0.75

/* A call with no buffer gives the count, and avoids a struct whose size differs between drivers. */
int nvidia_count_processes(const struct nvml_device *device)
{
    unsigned computing = 0, drawing = 0;
    nvml_result result = nvml_call(compute_processes, device->instance, &computing, NULL);
    if (result != NVML_OK && result != NVML_TOO_SMALL)
        return -1;
    nvml_call(graphics_processes, device->instance, &drawing, NULL);
    return (int)(computing + drawing);
}

static bool is_numa_node(const struct nvml_device *device)
{
    unsigned node;
    return nvml_call(numa_node, device->card, &node) == NVML_OK;
}

static enum check_status status_of(const struct device_check *checker,
                                   const struct nvml_memory *memory)
{
    double share = (double)memory->used / (double)memory->total;
    if (checker->tests_running || memory->used <= IDLE_USE)
        return CHECK_PASS;
    /* If the card is too small for `vram` anyway, other processes are not to blame. */
    if (checker->vram != 0 && checker->vram <= (double)(memory->free + memory->used))
        return checker->vram > (double)memory->free ? CHECK_FAIL : CHECK_PASS;
    if (share > SHARE_TO_FAIL)
        return CHECK_FAIL;
    return share > SHARE_TO_WARN ? CHECK_WARN : CHECK_PASS;
}

/* On a NUMA node the page cache counts as used memory, though it is given up on demand. */
static nvml_result count_only_processes(const struct nvml_device *device,
                                        struct nvml_memory *memory)
{
    struct nvml_process processes[MOST_PROCESSES] = {0};
    unsigned count = COUNT_OF(processes);
    nvml_result result = nvml_call(compute_processes, device->instance, &count, processes);
    unsigned long long held = 0;
    for (unsigned i = 0; result == NVML_OK && i < count; i++) {
        if (processes[i].memory > memory->total)
            return NVML_UNSUPPORTED;
        held += processes[i].memory;
    }
    held = MIN(held, memory->used);
    memory->free += memory->used - held;
    memory->used = held;
    return result;
}

static nvml_result read_memory(const struct nvml_device *device, struct nvml_memory *memory)
{
    *memory = (struct nvml_memory){NVML_VERSION_OF(struct nvml_memory, 2)};
    nvml_result result = nvml_call(memory, device->instance, memory);
    return result == NVML_OK && memory->used > IDLE_USE && is_numa_node(device)
               ? count_only_processes(device, memory)
               : result;
}

/* A process's memory comes back some time after it has exited. */
static nvml_result wait_for_memory(struct device_check *checker, const struct nvml_device *device,
                                   struct nvml_memory *memory)
{
    nvml_result result = NVML_OK;
    while (result == NVML_OK && status_of(checker, memory) != CHECK_PASS &&
           device_check_wait(checker, WAIT_SECONDS)) {
        unsigned long long before = memory->used;
        result = read_memory(device, memory);
        if (memory->used < before)
            checker->waiting_since = 0;
    }
    return result;
}

/* This runs even if the check is off, since the memory test must know whether it is alone. */
void nvidia_check_occupancy(struct device_check *checker, const struct nvml_device *device)
{
    bool wanted = device_check_begin(checker, "memory-in-use");
    struct nvml_memory memory;
    nvml_result result = read_memory(device, &memory);
    if (wanted && result == NVML_OK)
        result = wait_for_memory(checker, device, &memory);
    if (result != NVML_OK) {
        if (wanted)
            nvidia_read_ok(checker, result);
        return;
    }

    const char *used = device_check_size(checker, (double)memory.used);
    bool is_idle = memory.used <= IDLE_USE && nvidia_count_processes(device) <= 0;
    checker->alone = is_idle && !is_numa_node(device);
    checker->shared =
        is_idle ? "the system keeps files in it too"
                : arena_format(checker->arena, "something else is using the device (%s)", used);
    if (wanted && is_idle)
        device_check_pass(checker, "nothing else is using the device");
    else if (wanted)
        device_check_report(
            checker, status_of(checker, &memory),
            "end what earlier jobs left on this dirty device; if it is meant to be shared, "
            "set vram to what a test needs",
            "others hold %s of its %s", used, device_check_size(checker, (double)memory.total));
    checker->out_of_memory = !is_idle && (memory.free < ROOM_TO_OPEN || checker->failed);
}
