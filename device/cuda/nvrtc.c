#include "device/cuda/nvrtc.h"

#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/library.h"
#include "base/path.h"
#include "base/text.h"
#include "device/runtime_compiler.h"
#include "device/source.h"

static struct nvrtc {
    struct runtime_compiler compiler;
    int (*version)(int *major, int *minor);
} nvrtc = {{.name = "NVRTC"}};

#define SYMBOL(member, symbol)                                                                     \
    {                                                                                              \
        symbol, offsetof(struct nvrtc, member)                                                     \
    }
static const struct symbol symbols[] = {
    SYMBOL(version, "nvrtcVersion"),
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

static const char fixed_options[] = "--std=c++17 -default-device -lineinfo";

static const char prelude[] = {
#include "device/cuda/prelude.cuh.bytes"
};
static const char cxx_library[] = {
#include "device/cuda/cxx_library.cuh.bytes"
};

#define CXX_LIBRARY "#include <gridci/cxx_library.cuh>\n"
static const struct embedded_file headers[] = {
    {"gridci/prelude.cuh", prelude},
    {"gridci/cxx_library.cuh", cxx_library},
    {"algorithm", CXX_LIBRARY},
    {"limits", CXX_LIBRARY},
    {"type_traits", CXX_LIBRARY},
    {"utility", CXX_LIBRARY},
    SOURCE_RUNTIME_HEADERS,
    SOURCE_C_LIBRARY_HEADERS,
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
    if (nvrtc.compiler.code)
        return true;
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
    hash_add_text(hash, fixed_options);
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
    struct strings options = text_split(arena, fixed_options, " ");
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

/* NVRTC stumbles over a byte-order mark, so a file with one is given from memory, without it. */
static void replace_marked_files(struct arena *arena, struct compilation *compilation)
{
    static const char mark[] = "\xEF\xBB\xBF";
    struct ARRAY_OF(struct embedded_file) all = {0};
    for (const struct embedded_file *header = compilation->headers; header->name; header++)
        array_push(arena, &all, *header);
    struct strings names = {0};
    array_each (file, &compilation->source->includes.files) {
        if (!text_starts_with(file->text, mark) || text_index(file->spelling, names.items) >= 0)
            continue;
        array_push(arena, &names, file->spelling);
        array_push(arena, &all,
                   {file->spelling, arena_format(arena, "#line 1 \"%s\"\n%s", file->path,
                                                 file->text + strlen(mark))});
        array_push(arena, &compilation->options,
                   arena_format(arena, "-I%s", path_folder(arena, file->path)));
    }
    compilation->headers = all.items;
}

bool nvrtc_compile(const struct kernel_source *source, struct buffer *output, struct error *error)
{
    SCOPED_ARENA(arena);
    if (!load_nvrtc(error))
        return false;
    struct compilation compilation = {&nvrtc.compiler, source, headers[0].name, headers,
                                      make_options(&arena, source)};
    replace_marked_files(&arena, &compilation);
    if (runtime_compile(&arena, &compilation, output, error))
        return true;
    if (strstr(compilation.log, "\"cuda_") && !toolkit_headers(&arena))
        error_set(error, STATUS_MACHINE, "the CUDA headers were not found; set CUDA_HOME");
    return false;
}
