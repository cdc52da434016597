/* Loads images on `cuda`: what a compiler has made here, and users' PTX, cubins and fatbins. */
#include <fcntl.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "device/cuda/executor.h"
#include "device/image.h"

enum { LOG_SIZE = 16 << 10 };
enum { INVALID_IMAGE = 200, NO_BINARY = 209, INVALID_PTX = 218, PTX_TOO_NEW = 222 };
enum { JIT_ERROR_LOG = 5, JIT_ERROR_LOG_SIZE = 6 };

/* The driver, which was given no file's name, says "ptxas application ptx input, line 12; ...". */
static void print_log(struct arena *arena, const char *log, const char *path)
{
    static const char place[] = "ptx input, line ";
    struct strings lines = text_split(arena, log, "\n");
    array_each (line, &lines) {
        const char *number = strstr(*line, place);
        const char *rest = number ? strchr(number, ';') : NULL;
        if (rest)
            printf("%s:%.*s:%s\n", path, (int)(rest - number - strlen(place)),
                   number + strlen(place), rest + 1);
        else
            puts(*line);
    }
}

static bool load_image(struct arena *arena, const struct image *image, void **module,
                       struct error *error)
{
    const char *path = *image->origin ? path_to_display(image->origin) : "the kernel";
    char *log = arena_allocate(arena, LOG_SIZE + 1);
    int options[] = {JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE};
    void *values[] = {log, (void *)LOG_SIZE}; /* NOLINT(performance-no-int-to-ptr) */
    cuda_result result =
        cuda.load_module_with(module, image->bytes, COUNT_OF(options), options, values);
    print_log(arena, log, path);
    if (cuda_check(result, arena_format(arena, "loading %s", path), error))
        return true;
    if (*image->origin || (result != INVALID_IMAGE && result != NO_BINARY &&
                           result != INVALID_PTX && result != PTX_TOO_NEW))
        return false;
    /* The compiler accepted this source for this device, so the driver is older than it. */
    error->status = STATUS_MACHINE;
    return error_wrap(error, "this driver cannot run what the compiler makes; update it, or set "
                             "CUDA_HOME to an older toolkit");
}

/* Of a kernel that was not compiled here, only the parameters' sizes can be known. */
static bool query_signature(struct kernel *kernel, struct error *error)
{
    if (!cuda.parameter)
        return error_set(error, STATUS_MACHINE,
                         "PTX, cubins and fatbins need a driver for CUDA 12.4 or later");
    struct gridci_signature *signature = &kernel->signature;
    size_t offset, size;
    while (cuda.parameter(kernel->function, signature->count, &offset, &size) == CUDA_OK) {
        if (signature->count == GRIDCI_MOST_PARAMETERS)
            return error_set(error, STATUS_FAILED, "a kernel may have at most %d parameters",
                             GRIDCI_MOST_PARAMETERS);
        signature->parameters[signature->count++] =
            (struct gridci_parameter){.type_class = GRIDCI_UNTYPED, .size = (unsigned short)size};
    }
    return true;
}

static bool read_signature(struct arena *arena, size_t index, struct kernel *kernel,
                           struct error *error)
{
    const char *doing = "reading the kernel's signature";
    const char *name = arena_format(arena, "gridci_signature_%zu", index);
    device_address address;
    return cuda_check(cuda.get_global(&address, NULL, kernel->module, name), doing, error) &&
           cuda_check(cuda.download(&kernel->signature, address, sizeof kernel->signature), doing,
                      error);
}

static bool find_variable(const struct image *image, const char *name, struct kernel *variable,
                          const char *doing, struct error *error)
{
    size_t size;
    if (!cuda_check(cuda.get_global(&variable->address, &size, variable->module, name), doing,
                    error))
        return false;
    if (*image->origin)
        variable->signature = (struct gridci_signature){
            GRIDCI_VARIABLE,
            1,
            size,
            {{.type_class = GRIDCI_UNTYPED, .size = (unsigned short)size}}};
    return true;
}

static bool find_entry(struct arena *arena, const struct image *image, size_t index,
                       struct kernel *kernel, struct error *error)
{
    const char *name = image->kernels.items[index].name;
    const char *doing = arena_format(arena, "finding %s", name);
    bool found = image->kernels.items[index].signature.kind == GRIDCI_VARIABLE
                     ? find_variable(image, name, kernel, doing, error)
                     : cuda_check(cuda.get_function(&kernel->function, kernel->module, name), doing,
                                  error) &&
                           (!*image->origin || query_signature(kernel, error));
    return found && (*image->origin || read_signature(arena, index, kernel, error));
}

/* An image starts with a path or a NUL. */
static bool is_library(const char *path)
{
    char magic[4];
    SCOPED_DESCRIPTOR(file) = open(path, O_RDONLY | O_CLOEXEC);
    return read(file, magic, sizeof magic) == sizeof magic &&
           memcmp(magic, "\177ELF", sizeof magic) == 0;
}

bool cuda_load(const char *path, struct kernel *kernels, size_t count, struct error *error)
{
    if (is_library(path))
        return cuda_load_library(path, kernels, count, error);
    SCOPED_ARENA(arena);
    struct image image;
    void *module;
    if (!image_read(&arena, path, count, &image, error) ||
        !load_image(&arena, &image, &module, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        kernels[i] = (struct kernel){.module = module};
        if (!find_entry(&arena, &image, i, &kernels[i], error))
            return false;
    }
    return true;
}
