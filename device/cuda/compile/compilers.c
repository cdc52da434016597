#include "device/cuda/compile/compilers.h"

#include "base/file.h"
#include "base/path.h"
#include "device/cuda/compile/nvcc.h"
#include "device/cuda/compile/nvrtc.h"
#include "device/cuda/compile/toolkit.h"
#include "device/host_compiler.h"
#include "device/image.h"
#include "device/source.h"

enum { LARGEST_FILE = 1 << 29 };

static bool is_for_nvcc(struct arena *arena, const struct kernel_source *source)
{
    if (source->compiler != COMPILER_AUTO)
        return source->compiler == COMPILER_NVCC;
    return nvcc_links(source) || toolkit_find_nvcc(arena);
}

const char *cuda_identify(struct arena *arena, const struct kernel_source *source,
                          struct hash *hash, struct error *error)
{
    bool is_source = source->form == FORM_CUDA_C;
    if (source_has(source, GRIDCI_LAUNCHER) && (!is_source || source->compiler == COMPILER_NVRTC)) {
        error_set(error, STATUS_FAILED, "a launcher is host code, which needs its source and nvcc");
        return NULL;
    }
    if (!is_source)
        return "the CUDA driver";
    nvrtc_hash(hash); /* the fallback if nvcc fails */
    return is_for_nvcc(arena, source) ? nvcc_identify(arena, hash, error)
                                      : nvrtc_identify(arena, hash, error);
}

static bool copy_image(const struct kernel_source *source, struct compiled *output,
                       struct error *error)
{
    SCOPED_BUFFER(file);
    if (!file_read(source->path, LARGEST_FILE, &file, error))
        return false;
    struct image image = {.origin = source->path, .bytes = file.bytes, .size = file.length};
    array_each (entry, &source->entries)
        array_push(output->arena, &image.kernels, {entry->name, {entry->kind}});
    image_write(&image, &output->bytes);
    return true;
}

/* For a source written for NVRTC, such as one whose functions lack __device__. */
static bool fall_back(const struct kernel_source *source, const char *scratch,
                      struct compiled *output, const char *nvcc_error)
{
    struct hash unused = hash_start();
    struct error ignored;
    const char *log;
    const char *name = source->compiler == COMPILER_AUTO && !nvcc_links(source)
                           ? nvrtc_identify(output->arena, &unused, &ignored)
                           : NULL;
    if (!name || !nvrtc_compile(source, scratch, output, &log, &ignored))
        return false;
    output->note = arena_format(output->arena, "%s was compiled by %s, as %s could not: %s",
                                path_to_display(source->path), name, output->compiler, nvcc_error);
    output->compiler = name;
    output->inputs = (struct strings){0};
    return true;
}

/* Whether NVRTC has failed on host code, or on a header that only a host compiler has. */
static bool wants_nvcc(struct arena *arena, const char *log)
{
    static const char missing[] = "cannot open source file \"";
    const char *first = host_compiler_first_error(arena, log);
    if (!strstr(first, missing))
        return strstr(first, "in JIT mode") || strstr(first, "kernel launch");
    const char *name = strstr(first, missing) + strlen(missing);
    name = arena_copy(arena, name, strcspn(name, "\""));
    return !strchr(name, '.') || source_is_toolkit_header(name) ||
           file_exists(path_join(arena, "/usr/include", name));
}

static bool compile_without_nvcc(const struct kernel_source *source, const char *scratch,
                                 struct compiled *output, const char **log, struct error *error)
{
    if (nvrtc_compile(source, scratch, output, log, error))
        return true;
    return source->compiler == COMPILER_AUTO && wants_nvcc(output->arena, *log) &&
           error_set(error, STATUS_MACHINE,
                     "%s needs nvcc, and this machine has only %s; install it, or set CUDA_HOME",
                     path_to_display(source->path), output->compiler);
}

bool cuda_compile(const struct kernel_source *source, const char *scratch, struct compiled *output,
                  struct error *error)
{
    if (source->form != FORM_CUDA_C)
        return copy_image(source, output, error);
    const char *log = "";
    bool compiled = is_for_nvcc(output->arena, source)
                        ? nvcc_compile(source, scratch, output, &log, error) ||
                              fall_back(source, scratch, output,
                                        error->status == STATUS_MACHINE
                                            ? error->message
                                            : host_compiler_first_error(output->arena, log))
                        : compile_without_nvcc(source, scratch, output, &log, error);
    fputs(log, stdout);
    return compiled;
}
