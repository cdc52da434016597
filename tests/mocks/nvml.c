/*
 * A mock for libnvidia-ml.so.1. Each reading is the property named below, and each query
 * returns `nvml_error`, or QUERY_error for itself alone, as in `ecc_error`. A `lost` device gives
 * error 15, and each line of its file `xid` is an event. NVML lists the devices in reverse, as its
 * order need not be CUDA's.
 */
#include "device/nvml/api.h"
#include "tests/mocks/state.h"

static int handles[64];
static long event_offsets[64]; /* in each file of events, plus one; 0 if not registered */

static int result_of(const void *card, const char *query)
{
    int device = *(const int *)card;
    char name[TEXT_SIZE];
    snprintf(name, sizeof name, "%s_error", query);
    state_reach(device, query);
    if (state_number(device, "lost", 0))
        return NVML_LOST;
    return (int)state_number(device, name, state_number(device, "nvml_error", 0));
}

static unsigned long long number(const void *card, const char *name, long long fallback)
{
    return (unsigned long long)state_number(*(const int *)card, name, fallback);
}

static int read_one(const void *card, const char *name, long long fallback, unsigned *value)
{
    *value = (unsigned)number(card, name, fallback);
    return result_of(card, name);
}

static int count_without_room(const void *card, const char *name, unsigned *count)
{
    int result = read_one(card, name, 0, count);
    return result == NVML_OK && *count ? NVML_TOO_SMALL : result;
}

static int give_handle(int device, void **card)
{
    if (device < 0 || device >= state_number(MACHINE, "count", 0))
        return NVML_NOT_FOUND;
    handles[device] = device;
    *card = &handles[device];
    return state_number(device, "lost", 0) ? NVML_LOST : NVML_OK;
}

int nvmlInit_v2(void)
{
    return (int)state_number(MACHINE, "nvml_init_error", 0);
}

int nvmlSystemGetDriverVersion(char *text, unsigned size)
{
    snprintf(text, size, "580.1.2");
    return NVML_OK;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = (unsigned)state_number(MACHINE, "count", 0);
    return NVML_OK;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **card)
{
    return give_handle((int)state_number(MACHINE, "count", 0) - 1 - (int)index, card);
}

/* As nvml.h warns, any card that is lost fails it. */
int nvmlDeviceGetHandleByUUID(const char *uuid, void **card)
{
    for (int device = 0; device < state_number(MACHINE, "count", 0); device++)
        if (state_number(device, "lost", 0))
            return NVML_LOST;
    return give_handle((int)strtol((char[]){uuid[4], uuid[5], 0}, NULL, 16), card);
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus, void **card)
{
    return give_handle((int)strtol(bus + strlen("0000:"), NULL, 16) - 0x1A, card);
}

/* Under MIG a card has one instance that can be seen, whose index and id are 2. */
int nvmlDeviceGetMigDeviceHandleByIndex(void *card, unsigned index, void **instance)
{
    *instance = card;
    return index == 2 ? NVML_OK : NVML_NOT_FOUND;
}

int nvmlDeviceGetGpuInstanceId(void *instance, unsigned *id)
{
    return read_one(instance, "instance_id", 2, id);
}

int nvmlDeviceGetUUID(void *instance, char *text, unsigned size)
{
    snprintf(text, size, "MIG-%02x111111-1111-1111-1111-111111111111", *(int *)instance);
    return NVML_OK;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(void *instance, void **card)
{
    state_log("find-card", *(int *)instance, 0);
    *card = instance;
    return NVML_OK;
}

int nvmlDeviceGetMemoryInfo_v2(void *card, struct nvml_memory *memory)
{
    memory->total = number(card, "memory", 0);
    memory->used = number(card, "used", 0) + (size_t)state_fault(*(int *)card, "lingering");
    memory->free = memory->total - memory->used;
    return memory->version == 0x02000028 ? result_of(card, "memory") : NVML_BAD_ARGUMENT;
}

int nvmlDeviceGetComputeRunningProcesses_v2(void *card, unsigned *count,
                                            struct nvml_process *records)
{
    static int calls;
    if (!records)
        return count_without_room(
            card, calls++ && number(card, "later_processes", 0) ? "later_processes" : "processes",
            count);
    *count = (unsigned)number(card, "processes", 0);
    for (unsigned i = 0; i < *count; i++)
        records[i].memory = number(card, "process_memory", 0);
    return NVML_OK;
}

int nvmlDeviceGetNumaNodeId(void *card, unsigned *node)
{
    *node = (unsigned)number(card, "numa_node", 0);
    return *node ? NVML_OK : NVML_UNSUPPORTED;
}

int nvmlDeviceValidateInforom(void *card)
{
    return result_of(card, "inforom");
}

int nvmlDeviceGetTotalEccErrors(void *card, int kind, int since, unsigned long long *count)
{
    *count = number(card, kind == NVML_ERRORS_CORRECTED ? "corrected" : "uncorrected", 0);
    return since == NVML_SINCE_DRIVER_LOADED ? result_of(card, "ecc") : NVML_BAD_ARGUMENT;
}

int nvmlDeviceGetRemappedRows(void *card, unsigned *corrected, unsigned *uncorrected,
                              unsigned *pending, unsigned *failed)
{
    *corrected = 0;
    *pending = (unsigned)number(card, "remap_pending", 0);
    *failed = (unsigned)number(card, "remap_failed", 0);
    return read_one(card, "rows", 0, uncorrected);
}

int nvmlDeviceGetRetiredPages(void *card, int cause, unsigned *count, void *addresses)
{
    return addresses ? NVML_BAD_ARGUMENT
                     : count_without_room(card, cause ? "double_bit_pages" : "pages", count);
}

int nvmlDeviceGetRetiredPagesPendingStatus(void *card, unsigned *pending)
{
    return read_one(card, "retirement_pending", 0, pending);
}

int nvmlDeviceGetFieldValues(void *card, int count, struct nvml_field *fields)
{
    for (struct nvml_field *field = fields; field < fields + count; field++)
        field->result = field->id == NVML_FIELD_LINK_COUNT
                            ? read_one(card, "links", 18, &field->value.small)
                            : read_one(card, "recovery", 0, &field->value.small);
    return NVML_OK;
}

/* Under its older name, which is all that drivers before 535 have. */
int nvmlDeviceGetCurrentClocksThrottleReasons(void *card, unsigned long long *reasons)
{
    usleep(1000 * (unsigned)number(card, "slowdowns_milliseconds", 0));
    *reasons = (unsigned long long)state_fault(*(int *)card, "slowdowns");
    return result_of(card, "slowdowns");
}

int nvmlDeviceGetEnforcedPowerLimit(void *card, unsigned *milliwatts)
{
    return read_one(card, "power_limit", 700000, milliwatts);
}

int nvmlDeviceGetPowerManagementDefaultLimit(void *card, unsigned *milliwatts)
{
    return read_one(card, "default_power_limit", 700000, milliwatts);
}

int nvmlDeviceGetMaxClockInfo(void *card, int which, unsigned *megahertz)
{
    return read_one(card, "best_clock", which == NVML_MEMORY_CLOCK ? 2619 : 1980, megahertz);
}

int nvmlDeviceGetClockInfo(void *card, int which, unsigned *megahertz)
{
    return which == NVML_MEMORY_CLOCK ? read_one(card, "memory_clock", 2619, megahertz)
                                      : read_one(card, "clock", 1980, megahertz);
}

int nvmlDeviceGetCurrPcieLinkGeneration(void *card, unsigned *now)
{
    return read_one(card, "pcie_generation", 5, now);
}

int nvmlDeviceGetMaxPcieLinkGeneration(void *card, unsigned *best)
{
    return read_one(card, "pcie_best_generation", 5, best);
}

int nvmlDeviceGetCurrPcieLinkWidth(void *card, unsigned *now)
{
    return read_one(card, "pcie_width", 16, now);
}

int nvmlDeviceGetMaxPcieLinkWidth(void *card, unsigned *best)
{
    return read_one(card, "pcie_best_width", 16, best);
}

int nvmlDeviceGetNvLinkState(void *card, unsigned link, int *up)
{
    *up = link < number(card, "links_up", 18);
    return link < number(card, "links", 18) ? result_of(card, "links") : NVML_UNSUPPORTED;
}

int nvmlDeviceGetGpuFabricInfoV(void *card, struct nvml_fabric *fabric)
{
    fabric->state = (unsigned char)state_fault(*(int *)card, "fabric");
    fabric->status = (int)number(card, "fabric_status", 0);
    fabric->health = (unsigned)number(card, "fabric_health", 0);
    return fabric->version == 0x02000024 ? result_of(card, "fabric") : NVML_BAD_ARGUMENT;
}

int nvmlEventSetCreate(void **set)
{
    *set = event_offsets;
    return NVML_OK;
}

static FILE *open_events(int device)
{
    char path[PATH_MAX];
    return fopen(state_path(path, device, "xid"), "a+e");
}

int nvmlDeviceRegisterEvents(void *card, unsigned long long types, long *offsets)
{
    int device = *(int *)card;
    FILE *file = types == NVML_EVENT_XID ? open_events(device) : NULL;
    if (!file)
        return NVML_BAD_ARGUMENT;
    fseek(file, 0, SEEK_END);
    offsets[device] = ftell(file) + 1;
    fclose(file);
    return NVML_OK;
}

int nvmlEventSetWait_v2(long *offsets, struct nvml_event *event, unsigned milliseconds)
{
    for (int device = 0; device < 64; device++) {
        FILE *file = offsets[device] ? open_events(device) : NULL;
        if (!file)
            continue;
        char line[TEXT_SIZE];
        bool found =
            fseek(file, offsets[device] - 1, SEEK_SET) == 0 && fgets(line, TEXT_SIZE, file);
        fclose(file);
        if (!found)
            continue;
        offsets[device] += (long)strlen(line);
        *event =
            (struct nvml_event){&handles[device], NVML_EVENT_XID, strtoull(line, NULL, 10),
                                (unsigned)state_number(device, "xid_instance", NVML_WHOLE_CARD)};
        return NVML_OK;
    }
    usleep(1000 * milliseconds);
    return NVML_TIMED_OUT;
}
