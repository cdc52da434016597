/* Modules on `cuda`: CUDA C goes through NVRTC, and PTX, cubins and fatbins to the driver. */
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "device/cuda/executor.h"
#include "device/cuda/nvrtc.h"
#include "device/image.h"

enum { LARGEST_FILE = 1 << 29, LOG_SIZE = 16 << 10 };
enum { JIT_ERROR_LOG = 5, JIT_ERROR_LOG_SIZE = 6 };

const char *cuda_identify(struct arena *arena, enum source_form form, struct hash *hash,
                          struct error *error)
{
    return form == FORM_CUDA_C ? nvrtc_identify(arena, hash, error) : "the CUDA driver";
}

bool cuda_compile(const struct kernel_source *source, const char *scratch, struct buffer *output,
                  struct error *error)
{
    (void)scratch;
    if (source->form == FORM_CUDA_C)
        return nvrtc_compile(source, output, error);

    SCOPED_ARENA(arena);
    SCOPED_BUFFER(file);
    if (!file_read(source->path, LARGEST_FILE, &file, error))
        return false;
    struct image image = {.origin = source->path, .bytes = file.bytes, .size = file.length};
    array_each (entry, &source->entries)
        array_push(&arena, &image.kernels, {*entry});
    image_write(&image, output);
    return true;
}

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
    const char *path = *image->origin ? path_for_people(image->origin) : "the kernel";
    char *log = arena_allocate(arena, LOG_SIZE + 1);
    int options[] = {JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE};
    void *values[] = {log, (void *)LOG_SIZE}; /* NOLINT(performance-no-int-to-ptr) */
    cuda_result result =
        cuda.load_module_with(module, image->bytes, COUNT_OF(options), options, values);
    print_log(arena, log, path);
    return cuda_check(result, arena_format(arena, "loading %s", path), error);
}

/* Of a kernel that was not compiled here, only the parameters' sizes can be known. */
static bool ask_signature(struct kernel *kernel, struct error *error)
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

bool cuda_load(const char *path, struct kernel *kernels, size_t count, struct error *error)
{
    SCOPED_ARENA(arena);
    struct image image;
    void *module;
    if (!image_read(&arena, path, count, &image, error) ||
        !load_image(&arena, &image, &module, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *name = image.kernels.items[i].name;
        kernels[i] = (struct kernel){.module = module};
        if (!cuda_check(cuda.get_function(&kernels[i].function, module, name),
                        arena_format(&arena, "finding the kernel %s", name), error) ||
            !(*image.origin ? ask_signature(&kernels[i], error)
                            : read_signature(&arena, i, &kernels[i], error)))
            return false;
    }
    return true;
}
