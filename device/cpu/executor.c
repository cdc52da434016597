/* Runs kernels on `cpu`: the same source as on `cuda`, compiled for the host and really executed.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/library.h"
#include "device/cpu/compile.h"
#include "device/cpu/grid.h"

enum { ALIGNMENT = 256 }; /* as cuMemAlloc's, which vectorised loads rely on */

static void *pointer_to(device_address address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static bool open_device(int index, struct error *error)
{
    return index == 0 || device_error(error, CAUSE_ABSENT, "cpu has no device %d", index);
}

static bool allocate(size_t size, device_address *address, struct error *error)
{
    void *memory;
    if (posix_memalign(&memory, ALIGNMENT, size) != 0)
        return device_error(error, CAUSE_OUT_OF_MEMORY, "no memory for %zu bytes", size);
    *address = (uintptr_t)memory;
    return true;
}

static void release(device_address address)
{
    free(pointer_to(address));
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
    if (!library && strstr(error->message, "undefined symbol"))
        error->status = STATUS_FAILED;
    if (!library)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct gridci_signature *signature = numbered_symbol(library, "gridci_signature", i);
        if (!signature)
            return error_set(error, STATUS_MACHINE, "%s is damaged; remove it", path);
        kernels[i] = (struct kernel){numbered_symbol(library, "gridci_entry", i),
                                     dlsym(library, "gridci_machine"), *signature};
    }
    return true;
}

const struct executor cpu_executor = {
    .kind = DEVICE_CPU,
    .open = open_device,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .identify = cpu_identify,
    .compile = cpu_compile,
    .load = load,
    .launch = grid_launch,
};
