#include "device/cpu/compile.h"

#include "base/file.h"
#include "base/path.h"
#include "base/spawn.h"
#include "base/text.h"
#include "device/cpu/rewrite.h"
#include "device/host_compiler.h"
#include "device/source.h"

enum { LARGEST_PREPROCESSED = 256 << 20 };

static const char prelude[] = {
#include "device/cpu/prelude.hpp.bytes"
};
static const char intrinsics[] = {
#include "device/cpu/intrinsics.hpp.bytes"
};
static const char half[] = {
#include "device/cpu/half.hpp.bytes"
};
static const char abi[] = {
#include "device/cpu/abi.h.bytes"
};
static const char minifloat[] = {
#include "device/minifloat.h.bytes"
};

static const struct embedded_file headers[] = {
    {"gridci/prelude.hpp", prelude},
    {"gridci/intrinsics.hpp", intrinsics},
    {"gridci/half.hpp", half},
    {"gridci/abi.h", abi},
    {"gridci/minifloat.h", minifloat},
    {"gridci/signature.h", source_signature_header},
    {"cuda_fp16.h", "#include <gridci/half.hpp>\n"},
    {"cuda_bf16.h", "#include <gridci/half.hpp>\n"},
    {"assert.h", ""},
    {"cassert", ""},
    {"cuda.h", ""},
    {"cuda_runtime.h", ""},
    {"device_launch_parameters.h", ""},
    {"math_constants.h", ""},
    {0},
};

/* Headers of the toolkit that kernels may rightly use, and that have no counterpart here. */
static const char *const toolkit_headers[] = {
    "mma.h", "cooperative_groups", "cuda_",  "cuda/",       "cub/", "thrust/", "nv/",
    "cute/", "cutlass/",           "curand", "cuComplex.h",
};

static bool start_command(struct arena *arena, struct strings *command, struct error *error)
{
    if (!host_compiler_command(arena, LANGUAGE_CXX, command, error))
        return false;
    host_compiler_add(arena, command,
                      "-std=gnu++17 -O1 -g1 -w -fPIC -fno-strict-aliasing -fwrapv -fno-exceptions "
                      "-fno-threadsafe-statics -fno-stack-protector -fvisibility=hidden");
    return true;
}

const char *cpu_identify(struct arena *arena, struct hash *hash, struct error *error)
{
    struct strings command = {0};
    if (!start_command(arena, &command, error))
        return NULL;
    host_compiler_hash(&command, hash);
    source_hash_headers(hash, headers);
    return command.items[0];
}

/* Adds `options`, the include folders, `-o output` and `input`, and runs the compiler. */
static bool run_compiler(struct arena *arena, const char *options, const struct strings *include,
                         const char *input, const char *output, struct error *error)
{
    struct strings command = {0};
    if (!start_command(arena, &command, error))
        return false;
    host_compiler_add(arena, &command, options);
    array_each (folder, include)
        array_push(arena, &command, arena_format(arena, "-I%s", *folder));
    array_push(arena, &command, input);
    array_push(arena, &command, "-o");
    array_push(arena, &command, output);
    return spawn_tool(command.items, error);
}

/* After the preprocessor failed: whether it lacked a toolkit header, as its list of files tells. */
static bool explain_missing_header(struct arena *arena, const struct strings *include,
                                   const char *unit, const char *list, struct error *error)
{
    SCOPED_BUFFER(text);
    struct error listing;
    if (!run_compiler(arena, "-M -MG", include, unit, list, &listing) ||
        !file_read(list, LARGEST_PREPROCESSED, &text, &listing))
        return false;
    struct strings files = text_split(arena, buffer_text(&text), " \\\n");
    array_each (file, &files)
        for (size_t i = 0; i < COUNT_OF(toolkit_headers); i++)
            if (text_starts_with(*file, toolkit_headers[i]) && !file_exists(*file))
                return device_error(error, CAUSE_UNSUPPORTED, "cpu cannot run <%s>", *file);
    return false;
}

bool cpu_compile(const struct kernel_source *source, const char *scratch, const char *output,
                 struct error *error)
{
    SCOPED_ARENA(arena);
    struct strings include = {0};
    array_push(&arena, &include, scratch);
    array_each (folder, &source->include)
        array_push(&arena, &include, *folder);
    const char *text = source_unit(&arena, source, headers[0].name);
    const char *unit = path_join(&arena, scratch, "unit.cpp");
    const char *preprocessed = path_join(&arena, scratch, "unit.ii");
    if (!embedded_write(headers, scratch, error) || !file_write(unit, text, strlen(text), error))
        return false;
    if (!run_compiler(&arena, "-E", &include, unit, preprocessed, error))
        return explain_missing_header(&arena, &include, unit, preprocessed, error);

    SCOPED_BUFFER(original);
    SCOPED_BUFFER(rewritten);
    if (!file_read(preprocessed, LARGEST_PREPROCESSED, &original, error))
        return false;
    rewrite_for_cpu(buffer_text(&original), &rewritten);
    return file_write(preprocessed, rewritten.bytes, rewritten.length, error) &&
           run_compiler(&arena, "-shared", &(struct strings){0}, preprocessed, output, error);
}
