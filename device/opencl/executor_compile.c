#include "device/opencl/executor.h"
#include "device/source.h"

#include <stdio.h>

#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "device/image.h"
#include "device/opencl/api.h"

static const struct scalar {
    const char *name;
    enum gridci_class type_class;
    unsigned short size;
} scalars[] = {
    {"char", GRIDCI_SIGNED, 1},     {"uchar", GRIDCI_UNSIGNED, 1}, {"short", GRIDCI_SIGNED, 2},
    {"ushort", GRIDCI_UNSIGNED, 2}, {"int", GRIDCI_SIGNED, 4},     {"uint", GRIDCI_UNSIGNED, 4},
    {"long", GRIDCI_SIGNED, 8},     {"ulong", GRIDCI_UNSIGNED, 8}, {"half", GRIDCI_FLOAT, 2},
    {"float", GRIDCI_FLOAT, 4},     {"double", GRIDCI_FLOAT, 8},
};

const char *opencl_identify(enum device_kind kind, struct arena *arena, struct hash *hash,
                            struct error *error)
{
    struct opencl_devices devices = {0};
    if (!opencl_list(arena, kind, &devices, error))
        return NULL;
    void *device = devices.items[0];
    const char *compiler = arena_format(arena, "%s %s", opencl_platform_name(arena, device),
                                        opencl_device_text(arena, device, OPENCL_DRIVER_VERSION));
    hash_add_text(hash, compiler);
    hash_add_text(hash, opencl_device_text(arena, device, OPENCL_DEVICE_NAME));
    hash_add_text(hash, opencl_device_text(arena, device, OPENCL_DEVICE_VERSION));
    return compiler;
}

static bool describe_parameter(void *kernel, uint32_t index, struct gridci_parameter *parameter,
                               struct error *error)
{
    uint32_t space;
    char type[256] = "";
    if (!opencl_check(opencl.argument_info(kernel, index, OPENCL_ARGUMENT_ADDRESS_SPACE,
                                           sizeof space, &space, NULL),
                      "asking about a kernel's parameters", error))
        return false;
    opencl.argument_info(kernel, index, OPENCL_ARGUMENT_TYPE_NAME, sizeof type - 1, type, NULL);
    type[strcspn(type, "* ")] = '\0';

    *parameter = (struct gridci_parameter){.is_pointer = space != OPENCL_SPACE_PRIVATE};
    for (const struct scalar *scalar = scalars; scalar < scalars + COUNT_OF(scalars); scalar++) {
        if (text_equal(scalar->name, type)) {
            parameter->type_class = scalar->type_class;
            parameter->size = scalar->size;
        }
    }
    if (space == OPENCL_SPACE_LOCAL)
        parameter->type_class = GRIDCI_LOCAL;
    return true;
}

static bool describe_kernel(void *program, struct image_kernel *described, struct error *error)
{
    opencl_result result;
    void *kernel = opencl.create_kernel(program, described->name, &result);
    if (result != OPENCL_OK) {
        printf("error: there is no kernel named %s\n", described->name);
        return opencl_check(result, described->name, error);
    }
    struct gridci_signature *signature = &described->signature;
    opencl.kernel_info(kernel, OPENCL_KERNEL_ARGUMENT_COUNT, sizeof signature->count,
                       &signature->count, NULL);
    bool known = signature->count <= GRIDCI_MOST_PARAMETERS ||
                 error_set(error, STATUS_FAILED, "a kernel may have at most %d parameters",
                           GRIDCI_MOST_PARAMETERS);
    for (uint32_t i = 0; known && i < signature->count; i++)
        known = describe_parameter(kernel, i, &signature->parameters[i], error);
    opencl.release_kernel(kernel);
    return known;
}

static bool write_image(struct arena *arena, void *program, const struct kernel_source *source,
                        struct buffer *output, struct error *error)
{
    const char *doing = "fetching the compiled program";
    struct image image = {.origin = ""};
    array_each (entry, &source->entries) {
        struct image_kernel kernel = {entry->name};
        if (!describe_kernel(program, &kernel, error))
            return false;
        array_push(arena, &image.kernels, kernel);
    }
    if (!opencl_check(opencl.program_info(program, OPENCL_PROGRAM_BINARY_SIZES, sizeof image.size,
                                          &image.size, NULL),
                      doing, error))
        return false;
    char *bytes = arena_allocate(arena, image.size);
    if (!opencl_check(
            opencl.program_info(program, OPENCL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL),
            doing, error))
        return false;
    image.bytes = bytes;
    image_write(&image, output);
    return true;
}

static const char *make_options(struct arena *arena, const struct kernel_source *source)
{
    /* A driver's own cache may miss a changed header, so each build gets a unique macro. */
    const char *options = arena_format(arena, "-cl-kernel-arg-info -DGRIDCI_BUILD=%llu",
                                       (unsigned long long)os_random());
    array_each (folder, &source->include) {
        const char *path = path_absolute(arena, *folder);
        const char *quote = strchr(path, ' ') ? "\"" : "";
        options = arena_format(arena, "%s -I %s%s%s", options, quote, path, quote);
    }
    return options;
}

bool opencl_compile(enum device_kind kind, const struct kernel_source *source,
                    struct buffer *output, struct error *error)
{
    static struct opencl_session session;
    if (!session.queue && !opencl_open(kind, 0, &session, error))
        return false;

    SCOPED_ARENA(arena);
    opencl_result result;
    const char *unit = source_inclusion(&arena, source);
    void *program = opencl.program_from_source(session.context, 1, &unit, NULL, &result);
    if (!opencl_check(result, "making a program", error))
        return false;
    result = opencl.build(program, 1, &session.device, make_options(&arena, source), NULL, NULL);
    fputs(opencl_build_log(&arena, &session, program), stdout);
    bool built = opencl_check(result, "compiling", error) &&
                 write_image(&arena, program, source, output, error);
    opencl.release_program(program);
    return built;
}
