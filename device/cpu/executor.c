/* Runs kernels on `cpu`: the same source as on `cuda`, compiled for the host and executed. */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/library.h"
#include "device/cpu/compile/compile.h"
#include "device/cpu/streams.h"

static void *pointer_to(device_address address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static bool open_device(int index, struct error *error)
{
    return index == 0 || device_error(error, CAUSE_ABSENT, "cpu has no device %d", index);
}

static void release(const struct region *region)
{
    munmap(pointer_to(region->address), region->size + FENCE_SIZE);
}

static bool allocate(size_t size, bool fence, struct region *region, struct error *error)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    *region = (struct region){.size = fence ? roundup(size, page) : size, .fenced = fence};
    char *memory = mmap(NULL, region->size + FENCE_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return device_error(error, CAUSE_OUT_OF_MEMORY, "no memory for %zu bytes", size);
    region->address = (uintptr_t)memory;
    if (!fence || mprotect(memory + region->size, FENCE_SIZE, PROT_NONE) == 0)
        return true;
    release(region);
    return device_error(error, CAUSE_OUT_OF_MEMORY, "no room for another mapping");
}

static bool upload(device_address to, const void *from, size_t size, struct error *error)
{
    (void)error;
    memcpy(pointer_to(to), from, size);
    return true;
}

static bool download(void *to, device_address from, size_t size, struct error *error)
{
    (void)error;
    memcpy(to, pointer_to(from), size);
    return true;
}

static void *numbered_symbol(void *library, const char *stem, size_t index)
{
    char name[64];
    snprintf(name, sizeof name, "%s_%zu", stem, index);
    return dlsym(library, name);
}

static bool load(const char *path, struct kernel *kernels, size_t count, struct error *error)
{
    void *library = library_open((const char *const[]){path, NULL}, error);
    if (!library)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct gridci_signature *signature = numbered_symbol(library, "gridci_signature", i);
        if (!signature)
            return error_set(error, STATUS_MACHINE, "%s lacks a kernel", path);
        kernels[i] = (struct kernel){numbered_symbol(library, "gridci_entry", i),
                                     dlsym(library, "gridci_machine"), *signature};
        if (signature->kind == GRIDCI_VARIABLE)
            kernels[i].address = (uintptr_t) * (void **)kernels[i].function;
    }
    return true;
}

/* Caches are not flushed, as an emulated kernel's time says little about a GPU's anyway. */
static bool time_launches(const struct launches *launches, double *seconds, struct error *error)
{
    double started = clock_now();
    bool ran = streams_run(launches, error);
    *seconds = clock_now() - started;
    return ran;
}

const struct executor cpu_executor = {
    .kind = DEVICE_CPU,
    .forms = FORM_CUDA_C,
    .has_variables = true,
    .identify = cpu_identify,
    .compile = cpu_compile,
    .open = open_device,
    .load = load,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .run = streams_run,
    .time = time_launches,
};
