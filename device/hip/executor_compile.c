#include "device/hip/executor.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/glob.h"
#include "base/library.h"
#include "base/path.h"
#include "base/text.h"
#include "device/hip/api.h"
#include "device/host_compiler.h"
#include "device/runtime_compiler.h"
#include "device/source.h"

static const char prelude[] = {
#include "device/hip/executor_prelude.hpp.bytes"
};
static const char warp[] = {
#include "device/hip/executor_warp.hpp.bytes"
};

#define WITHOUT_WARP_MACROS(header)                                                                \
    "#include <gridci/warp.hpp>\n#include <" header ">\n#include <gridci/warp.hpp>\n"

/* hiprtc has HIP's runtime and __half built in, and no C library. */
static const struct embedded_file headers[] = {
    {"gridci/prelude.hpp", prelude},
    {"gridci/warp.hpp", warp},
    {"cuda_bf16.h", WITHOUT_WARP_MACROS("hip/hip_bf16.h")},
    {"cuda_fp8.h", WITHOUT_WARP_MACROS("hip/hip_fp8.h")},
    {"cuda_fp16.h", ""},
    SOURCE_RUNTIME_HEADERS,
    SOURCE_C_LIBRARY_HEADERS,
    {0},
};

const char *hip_identify(struct arena *arena, const struct kernel_source *source, struct hash *hash,
                         struct error *error)
{
    (void)source;
    if (!hiprtc_start(error))
        return NULL;
    /* hiprtcVersion gives the same number in every release; the file's real name does not. */
    char real[PATH_MAX] = "";
    if (!realpath(library_path((const void *)hiprtc.compile), real))
        strcpy(real, "/unknown");
    hash_add_text(hash, real);
    source_hash_headers(hash, headers);
    return arena_format(arena, "hiprtc in %s", path_name(real));
}

/* The header in clang's "'mma.h' file not found", or "". */
static const char *missing_header(struct arena *arena, const char *log)
{
    const char *end = strstr(log, "' file not found");
    const char *start = end;
    while (start && start > log && start[-1] != '\'')
        start--;
    return end ? arena_copy(arena, start, (size_t)(end - start)) : "";
}

/* Whether the only errors are about PTX's kinds of register, which AMD's assembly does not have. */
static bool has_only_ptx_errors(struct arena *arena, const char *log)
{
    size_t errors = 0;
    size_t of_ptx = 0;
    struct strings lines = text_split(arena, log, "\n");
    array_each (line, &lines) {
        errors += strstr(*line, " error: ") != NULL;
        of_ptx += glob_match("* error: invalid *put constraint '*' in asm", *line);
    }
    return errors && errors == of_ptx;
}

/* Before gfx950, HIP has the types of those formats only on the host, or not at all. */
static bool lacks_fp8(struct arena *arena, const char *architecture, const char *log)
{
    return !text_starts_with(architecture, "gfx95") && !text_starts_with(architecture, "gfx12") &&
           strstr(host_compiler_first_error(arena, log), "__hip_fp8_e");
}

/* Whether the first error is about a launch, CUDA's runtime, or a header of C++'s library. */
static bool fails_on_host_code(struct arena *arena, const char *log)
{
    const char *first = host_compiler_first_error(arena, log);
    const char *header = missing_header(arena, first);
    return (*header && !strchr(header, '.')) || strstr(first, "/include/c++/") ||
           strstr(first, "ConfigureCall") || strstr(first, "CallConfiguration") ||
           fnmatch("* error: * 'cuda[A-Z]*", first, 0) == 0;
}

bool hip_compile(const struct kernel_source *source, const char *scratch, struct compiled *output,
                 struct error *error)
{
    SCOPED_ARENA(arena);
    if (!hiprtc_start(error) || !embedded_write(headers, scratch, error))
        return false;
    struct runtime_compiler compiler = {
        "hiprtc",         hiprtc.create,       hiprtc.destroy,  hiprtc.add_name,
        hiprtc.compile,   hiprtc.lowered_name, hiprtc.log_size, hiprtc.log,
        hiprtc.code_size, hiprtc.code,
    };
    struct compilation compilation = {&compiler, source, headers[0].name,
                                      (const struct embedded_file[]){{0}}};
    struct strings *options = &compilation.options;
    array_push(&arena, options, "-std=c++17");
    array_push(&arena, options, arena_format(&arena, "--offload-arch=%s", source->architecture));
    array_push(&arena, options, arena_format(&arena, "-I%s", scratch));
    array_each (folder, &source->include)
        array_push(&arena, options, arena_format(&arena, "-I%s", path_absolute(&arena, *folder)));
    const char *rocm = getenv("ROCM_PATH");
    array_push(&arena, options, arena_format(&arena, "-I%s/include", rocm ? rocm : "/opt/rocm"));
    bool compiled = runtime_compile(&arena, &compilation, &output->bytes, error);
    fputs(compilation.log, stdout);
    if (compiled)
        return true;

    const char *header = missing_header(&arena, compilation.log);
    if (source_is_toolkit_header(header) || text_starts_with(header, "hip/hip_"))
        device_error(error, CAUSE_UNSUPPORTED, "hip cannot run <%s> here", header);
    else if (lacks_fp8(&arena, source->architecture, compilation.log))
        device_error(error, CAUSE_UNSUPPORTED, "%s has other fp8 formats than CUDA's",
                     source->architecture);
    else if (fails_on_host_code(&arena, compilation.log))
        device_error(error, CAUSE_UNSUPPORTED,
                     "hip cannot run a file with host code or C++'s headers");
    else if (has_only_ptx_errors(&arena, compilation.log))
        device_error(error, CAUSE_UNSUPPORTED, "hip cannot run inline PTX");
    return false;
}
