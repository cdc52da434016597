#include "device/cuda/compile/nvrtc.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/library.h"
#include "base/path.h"
#include "base/text.h"
#include "device/cuda/compile/target.h"
#include "device/cuda/compile/toolkit.h"
#include "device/host_compiler.h"
#include "device/runtime_compiler.h"
#include "device/source.h"

static struct nvrtc {
    struct runtime_compiler compiler;
    int (*version)(int *major, int *minor);
    int (*count_architectures)(int *count);
    int (*architectures)(int *numbers);
    int (*ptx_size)(void *program, size_t *size);
    int (*ptx)(void *program, char *text);
    int major, minor;
    const char *folder;
} nvrtc = {{.name = "NVRTC"}};

#define SYMBOL(member, symbol)                                                                     \
    {                                                                                              \
        symbol, offsetof(struct nvrtc, member)                                                     \
    }
static const struct symbol symbols[] = {
    SYMBOL(version, "nvrtcVersion"),
    SYMBOL(count_architectures, "nvrtcGetNumSupportedArchs"),
    SYMBOL(architectures, "nvrtcGetSupportedArchs"),
    SYMBOL(ptx_size, "nvrtcGetPTXSize"),
    SYMBOL(ptx, "nvrtcGetPTX"),
    SYMBOL(compiler.create, "nvrtcCreateProgram"),
    SYMBOL(compiler.destroy, "nvrtcDestroyProgram"),
    SYMBOL(compiler.add_name, "nvrtcAddNameExpression"),
    SYMBOL(compiler.compile, "nvrtcCompileProgram"),
    SYMBOL(compiler.lowered_name, "nvrtcGetLoweredName"),
    SYMBOL(compiler.log_size, "nvrtcGetProgramLogSize"),
    SYMBOL(compiler.log, "nvrtcGetProgramLog"),
    SYMBOL(compiler.code_size, "nvrtcGetCUBINSize"),
    SYMBOL(compiler.code, "nvrtcGetCUBIN"),
};

static const char prelude[] = {
#include "device/cuda/compile/nvrtc_prelude.cuh.bytes"
};
static const char cxx_library[] = {
#include "device/cuda/compile/cxx_library.cuh.bytes"
};

#define CXX_LIBRARY "#include <gridci/cxx_library.cuh>\n"
static const struct embedded_file headers[] = {
    {"gridci/prelude.cuh", prelude},
    {"gridci/cxx_library.cuh", cxx_library},
    {"array", "#include <cuda/std/array>\n" CXX_LIBRARY},
    {"algorithm", CXX_LIBRARY},
    {"limits", CXX_LIBRARY},
    {"type_traits", CXX_LIBRARY},
    {"utility", CXX_LIBRARY},
    SOURCE_RUNTIME_HEADERS,
    SOURCE_C_LIBRARY_HEADERS,
    {0},
};

static bool load_nvrtc(struct error *error)
{
    static struct arena lasting;
    if (nvrtc.folder)
        return true;
    const char *found = toolkit_find_nvrtc(&lasting);
    const char *const by_name[] = {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12",
                                   "libnvrtc.so.11.2", NULL};
    if (!found && toolkit_chosen())
        return error_set(error, STATUS_MACHINE, "there is no NVRTC in CUDA_HOME, %s",
                         toolkit_chosen());
    void *library = library_open(found ? (const char *const[]){found, NULL} : by_name, error);
    if (!library)
        return !found && error_set(error, STATUS_MACHINE,
                                   "kernel tests on cuda need nvcc or NVRTC; install the CUDA "
                                   "toolkit, or set CUDA_HOME");
    if (!library_bind(library, symbols, COUNT_OF(symbols), &nvrtc, error))
        return false;
    nvrtc.version(&nvrtc.major, &nvrtc.minor);
    nvrtc.folder = path_folder(&lasting, library_path((const void *)nvrtc.version));

    /* NVRTC asks for this one by its name alone, which finds it only if it is loaded already. */
    struct error ignored;
    library_open((const char *const[]){arena_format(&lasting, "%s/libnvrtc-builtins.so.%d.%d",
                                                    nvrtc.folder, nvrtc.major, nvrtc.minor),
                                       NULL},
                 &ignored);
    return true;
}

void nvrtc_hash(struct hash *hash)
{
    SCOPED_ARENA(scratch);
    const char *found = toolkit_find_nvrtc(&scratch);
    host_compiler_hash_file(found ? found : "", hash);
    source_hash_headers(hash, headers);
}

static const char *name_with_version(struct arena *arena)
{
    return arena_format(arena, "NVRTC %d.%d", nvrtc.major, nvrtc.minor);
}

const char *nvrtc_identify(struct arena *arena, struct hash *hash, struct error *error)
{
    if (!load_nvrtc(error))
        return NULL;
    host_compiler_hash_file(library_path((const void *)nvrtc.version), hash);
    return name_with_version(arena);
}

static bool find_target(struct arena *arena, const char *architecture, struct target *target,
                        struct error *error)
{
    int count = 0;
    nvrtc.count_architectures(&count);
    struct compiler_info info = {name_with_version(arena),
                                 nvrtc.major,
                                 {arena_new_array(arena, int, count + 1), (size_t)count}};
    nvrtc.architectures(info.architectures.items);
    return target_choose(arena, &info, architecture, target, error);
}

/* Our headers are on disk: from memory they would also hide the toolkit's own relative includes. */
static struct strings make_options(struct arena *arena, const struct kernel_source *source,
                                   const struct target *target, const char *own_headers)
{
    struct strings options = text_split(arena, "-default-device -lineinfo", " ");
    if (!source_find_flag(source, "-std* --std*"))
        array_push(arena, &options, "--std=c++17");
    array_push(
        arena, &options,
        arena_format(arena, "-arch=%s_%s", target->only_ptx ? "compute" : "sm", target->number));
    host_compiler_add_each(arena, &options, "", &source->flags);
    host_compiler_add_each(arena, &options, "-I", &source->include);
    array_push(arena, &options, arena_format(arena, "-I%s", own_headers));
    struct strings toolkit = toolkit_headers(arena, nvrtc.folder);
    host_compiler_add_each(arena, &options, "-I", &toolkit);

    /* NVRTC's own cache would start the driver, which takes longer than most compiles. */
    if (nvrtc.major > 12 || (nvrtc.major == 12 && nvrtc.minor >= 9))
        array_push(arena, &options, "--no-cache");
    return options;
}

/* NVRTC rejects a byte-order mark, so a file with one is passed from memory, without it. */
static void replace_marked_files(struct arena *arena, struct compilation *compilation)
{
    struct ARRAY_OF(struct embedded_file) all = {0};
    struct strings names = {0};
    array_each (file, &compilation->source->includes.files) {
        const char *text = encoding_skip_mark(file->text);
        if (text == file->text || text_index(file->spelling, names.items) >= 0)
            continue;
        array_push(arena, &names, file->spelling);
        array_push(arena, &all,
                   {file->spelling, arena_format(arena, "#line 1 \"%s\"\n%s", file->path, text)});
        array_push(arena, &compilation->options,
                   arena_format(arena, "-I%s", path_folder(arena, file->path)));
    }
    array_push(arena, &all, {0});
    compilation->headers = all.items;
}

bool nvrtc_compile(const struct kernel_source *source, const char *scratch, struct compiled *output,
                   const char **log, struct error *error)
{
    struct arena *arena = output->arena;
    const char *own_headers = path_join(arena, scratch, "nvrtc");
    struct target target;
    if (!load_nvrtc(error) || !find_target(arena, source->architecture, &target, error) ||
        !embedded_write(headers, own_headers, error))
        return false;
    struct runtime_compiler compiler = nvrtc.compiler;
    if (target.only_ptx) {
        compiler.code_size = nvrtc.ptx_size;
        compiler.code = nvrtc.ptx;
    }
    struct compilation compilation = {&compiler, source, headers[0].name,
                                      .options = make_options(arena, source, &target, own_headers)};
    replace_marked_files(arena, &compilation);
    bool compiled = runtime_compile(arena, &compilation, &output->bytes, error);
    *log = compilation.log;
    if (!compiled && strstr(*log, "\"cuda") && !toolkit_headers(arena, nvrtc.folder).count)
        error_set(error, STATUS_MACHINE, "the CUDA headers were not found beside %s", nvrtc.folder);
    return compiled;
}
