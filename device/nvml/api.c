#include "device/nvml/api.h"

#include "base/library.h"
#include "base/text.h"

struct nvml_api nvml;

#define SYMBOL(member, symbol, older, ...) {symbol, offsetof(struct nvml_api, member), older, true},
static const struct symbol symbols[] = {NVML_FUNCTIONS(SYMBOL)};

static const struct error_code {
    nvml_result code;
    const char *text;
    bool is_hardware_fault;
} error_codes[] = {
    {NVML_UNSUPPORTED, "this device does not report it"},
    {NVML_NO_PERMISSION, "this user may not read it"},
    {NVML_NOT_FOUND, "NVML does not list the device"},
    {NVML_NO_POWER, "a power cable is not attached", true},
    {NVML_NO_DRIVER, "the kernel module is not loaded"},
    {NVML_BAD_INTERRUPTS, "the kernel has trouble with the GPU's interrupts", true},
    {NVML_NO_FUNCTION, "libnvidia-ml.so.1 is missing, or too old"},
    {NVML_BAD_INFOROM, "the infoROM is corrupt"},
    {NVML_LOST, "the GPU has fallen off the bus", true},
    {NVML_NEEDS_RESET, "the GPU needs a reset", true},
    {NVML_BLOCKED, "the system or a cgroup blocks access"},
    {NVML_WRONG_VERSION, "the library and the kernel module differ in version"},
};

static struct error_code find_error_code(nvml_result result)
{
    for (size_t i = 0; i < COUNT_OF(error_codes); i++)
        if (error_codes[i].code == result)
            return error_codes[i];
    return (struct error_code){result, "the query failed"};
}

const char *nvml_describe(struct arena *arena, nvml_result result)
{
    return arena_format(arena, "%s (NVML error %d)", find_error_code(result).text, result);
}

bool nvml_is_hardware_fault(nvml_result result)
{
    return find_error_code(result).is_hardware_fault;
}

nvml_result nvml_start(void)
{
    static bool tried;
    static nvml_result result;
    if (tried)
        return result;
    tried = true;
    struct error missing;
    void *library = library_open((const char *const[]){"libnvidia-ml.so.1", NULL}, &missing);
    if (library)
        library_bind(library, symbols, COUNT_OF(symbols), &nvml, &missing);
    result = nvml.init ? nvml.init() : NVML_NO_FUNCTION;
    return result;
}

static nvml_result find_instance(const char *uuid, struct nvml_device *device)
{
    enum { MOST_INSTANCES = 8 };
    char found[96];
    for (unsigned i = 0; i < MOST_INSTANCES; i++)
        if (nvml_call(instance_at, device->card, i, &device->instance) == NVML_OK &&
            nvml_call(uuid, device->instance, found, sizeof found) == NVML_OK &&
            text_equal(found, uuid))
            return NVML_OK;
    return NVML_NOT_FOUND;
}

static nvml_result find_on_bus(const struct device *wanted, struct nvml_device *device)
{
    nvml_result result = nvml_call(device_on_bus, wanted->bus, &device->card);
    device->instance = device->card;
    return result == NVML_OK && device->is_instance ? find_instance(wanted->uuid, device) : result;
}

nvml_result nvml_find(const struct device *wanted, struct nvml_device *device)
{
    *device = (struct nvml_device){.is_instance = text_starts_with(wanted->uuid, "MIG-")};
    nvml_result result = nvml_start();
    if (result != NVML_OK)
        return result;
    result = nvml_call(device_with_uuid, wanted->uuid, &device->instance);
    /* The search by UUID fails with the error of any card that it passes on its way. */
    if (result != NVML_OK && wanted->bus && nvml.device_on_bus)
        return find_on_bus(wanted, device);
    device->card = device->instance;
    if (result == NVML_OK && device->is_instance)
        result = nvml_call(card_of_instance, device->instance, &device->card);
    return result;
}

nvml_result nvml_read_field(void *card, unsigned id, unsigned *value)
{
    struct nvml_field field = {.id = id};
    nvml_result result = nvml_call(fields, card, 1, &field);
    *value = field.value.small;
    return result ? result : field.result;
}
