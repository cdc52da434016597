#include "device/cuda/nvrtc.h"

#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/library.h"
#include "base/path.h"
#include "base/text.h"
#include "device/source.h"

enum { NVRTC_OK = 0, NVRTC_COMPILATION_FAILED = 6 };

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(version, "nvrtcVersion", int *major, int *minor)                                             \
    X(create, "nvrtcCreateProgram", void **program, const char *text, const char *name,            \
      int header_count, const char *const *headers, const char *const *header_names)               \
    X(destroy, "nvrtcDestroyProgram", void **program)                                              \
    X(add_name, "nvrtcAddNameExpression", void *program, const char *expression)                   \
    X(compile, "nvrtcCompileProgram", void *program, int count, const char *const *options)        \
    X(linker_name, "nvrtcGetLoweredName", void *program, const char *expression,                   \
      const char **name)                                                                           \
    X(log_size, "nvrtcGetProgramLogSize", void *program, size_t *size)                             \
    X(log, "nvrtcGetProgramLog", void *program, char *log)                                         \
    X(cubin_size, "nvrtcGetCUBINSize", void *program, size_t *size)                                \
    X(cubin, "nvrtcGetCUBIN", void *program, char *cubin)

#define MEMBER(member, symbol, ...) int (*member)(__VA_ARGS__);
static struct nvrtc {
    NVRTC_FUNCTIONS(MEMBER)
} nvrtc;

#define SYMBOL(member, symbol, ...) {symbol, offsetof(struct nvrtc, member)},
static const struct symbol symbols[] = {NVRTC_FUNCTIONS(SYMBOL)};

static const char prelude[] = {
#include "device/cuda/prelude.cuh.bytes"
};

/* NVRTC has no C library, so the prelude supplies what kernels take from these. */
static const struct embedded_file headers[] = {
    {"gridci/prelude.cuh", prelude},
    {"gridci/signature.h", source_signature_header},
    {"assert.h", ""},
    {"cassert", ""},
    {"float.h", ""},
    {"cfloat", ""},
    {"limits.h", ""},
    {"climits", ""},
    {"math.h", ""},
    {"cmath", ""},
    {"stddef.h", ""},
    {"cstddef", ""},
    {"stdint.h", ""},
    {"cstdint", ""},
    {"stdio.h", ""},
    {"cstdio", ""},
    {"cuda.h", ""},
    {"cuda_runtime.h", ""},
    {"device_launch_parameters.h", ""},
    {0},
};

static struct strings toolkit_folders(struct arena *arena)
{
    struct strings folders = {0};
    for (const char *const *name = (const char *const[]){"CUDA_HOME", "CUDA_PATH", NULL}; *name;
         name++) {
        const char *folder = getenv(*name);
        if (folder && *folder)
            array_push(arena, &folders, folder);
    }
    array_push(arena, &folders, "/usr/local/cuda");
    return folders;
}

static bool load_nvrtc(struct error *error)
{
    static const char *const names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                                        "libnvrtc.so"};
    SCOPED_ARENA(scratch);
    struct strings candidates = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        array_push(&scratch, &candidates, names[i]);
    struct strings folders = toolkit_folders(&scratch);
    array_each (folder, &folders)
        array_push(&scratch, &candidates, arena_format(&scratch, "%s/lib64/libnvrtc.so", *folder));

    void *library = library_open(candidates.items, error);
    if (!library)
        return error_set(error, STATUS_MACHINE,
                         "kernel tests on cuda need NVRTC, and libnvrtc.so was not found; install "
                         "the CUDA toolkit, or set CUDA_HOME");
    return library_bind(library, symbols, COUNT_OF(symbols), &nvrtc, error);
}

const char *nvrtc_identify(struct arena *arena, struct hash *hash, struct error *error)
{
    if (!load_nvrtc(error))
        return NULL;
    int major = 0;
    int minor = 0;
    nvrtc.version(&major, &minor);
    const char *version = arena_format(arena, "NVRTC %d.%d", major, minor);

    /* The file's real name has the patch level too. */
    char real[PATH_MAX] = "";
    hash_add_text(hash, realpath(library_path((const void *)nvrtc.version), real) ? real : "");
    hash_add_text(hash, version);
    source_hash_headers(hash, headers);
    return version;
}

/* Where cuda_fp16.h and its kin are: beside the library if possible, so that the versions agree. */
static const char *toolkit_headers(struct arena *arena)
{
    const char *beside = path_folder(arena, library_path((const void *)nvrtc.version));
    struct strings folders = {0};
    array_push(arena, &folders, path_join(arena, beside, ".."));
    struct strings toolkits = toolkit_folders(arena);
    array_each (toolkit, &toolkits)
        array_push(arena, &folders, *toolkit);
    array_push(arena, &folders, "/usr");
    array_each (folder, &folders)
        if (file_exists(path_join(arena, *folder, "include/cuda_fp16.h")))
            return path_join(arena, *folder, "include");
    return NULL;
}

static struct strings make_options(struct arena *arena, const struct kernel_source *source)
{
    struct strings options = text_split(arena, "--std=c++17 -default-device -lineinfo", " ");
    /* From Hopper on, the "a" target has the instructions that only this very chip has. */
    bool specific = strtol(source->architecture + strlen("sm_"), NULL, 10) >= 90;
    array_push(arena, &options,
               arena_format(arena, "-arch=%s%s", source->architecture, specific ? "a" : ""));
    array_each (folder, &source->include)
        array_push(arena, &options, arena_format(arena, "-I%s", *folder));
    const char *toolkit = toolkit_headers(arena);
    if (toolkit) {
        array_push(arena, &options, arena_format(arena, "-I%s", toolkit));
        array_push(arena, &options, arena_format(arena, "-I%s/cccl", toolkit));
    }

    /* NVRTC's own cache would start the driver, which takes longer than most compiles. */
    int major = 0;
    int minor = 0;
    nvrtc.version(&major, &minor);
    if (major > 12 || (major == 12 && minor >= 9))
        array_push(arena, &options, "--no-cache");
    return options;
}

static bool write_output(struct arena *arena, void *program, const struct kernel_source *source,
                         const char *output, struct error *error)
{
    SCOPED_BUFFER(file);
    array_each (entry, &source->entries) {
        const char *name;
        if (nvrtc.linker_name(program, *entry, &name) != NVRTC_OK)
            return error_set(error, STATUS_FAILED, "%s is not a kernel", *entry);
        buffer_format(&file, "%s\n", name);
    }
    size_t size = 0;
    nvrtc.cubin_size(program, &size);
    char *cubin = arena_allocate(arena, size);
    if (!size || nvrtc.cubin(program, cubin) != NVRTC_OK)
        return error_set(error, STATUS_MACHINE, "NVRTC gave no cubin");
    buffer_add_byte(&file, '\0');
    buffer_add(&file, cubin, size);
    return file_write(output, file.bytes, file.length, error);
}

static bool compile_program(struct arena *arena, void *program, const struct kernel_source *source,
                            struct error *error)
{
    array_each (entry, &source->entries)
        nvrtc.add_name(program, *entry);
    struct strings options = make_options(arena, source);
    int result = nvrtc.compile(program, (int)options.count, options.items);

    size_t size = 0;
    nvrtc.log_size(program, &size);
    char *log = arena_allocate(arena, size + 1);
    nvrtc.log(program, log);
    fputs(log, stdout);
    if (result == NVRTC_COMPILATION_FAILED && strstr(log, "\"cuda_") && !toolkit_headers(arena))
        return error_set(error, STATUS_MACHINE, "the CUDA headers were not found; set CUDA_HOME");
    if (result == NVRTC_COMPILATION_FAILED)
        return error_set(error, STATUS_FAILED, "NVRTC found errors");
    return result == NVRTC_OK ||
           error_set(error, STATUS_MACHINE, "this NVRTC cannot compile for %s (error %d)",
                     source->architecture, result);
}

bool nvrtc_compile(const struct kernel_source *source, const char *scratch, const char *output,
                   struct error *error)
{
    (void)scratch;
    SCOPED_ARENA(arena);
    struct strings names = {0};
    struct strings texts = {0};
    for (const struct embedded_file *header = headers; header->name; header++) {
        array_push(&arena, &names, header->name);
        array_push(&arena, &texts, header->text);
    }

    void *program;
    if (!load_nvrtc(error))
        return false;
    if (nvrtc.create(&program, source_unit(&arena, source, headers[0].name), "gridci",
                     (int)names.count, texts.items, names.items) != NVRTC_OK)
        return error_set(error, STATUS_MACHINE, "NVRTC cannot start");
    bool compiled = compile_program(&arena, program, source, error) &&
                    write_output(&arena, program, source, output, error);
    nvrtc.destroy(&program);
    return compiled;
}

void nvrtc_split_output(struct arena *arena, struct buffer *output, struct strings *names)
{
    size_t length = strlen(buffer_text(output));
    if (length == output->length)
        return;
    *names = text_split(arena, output->bytes, "\n");
    buffer_drop_front(output, length + 1);
}
