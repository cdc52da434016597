#include "device/cpu/compile/compile.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "device/cpu/compile/rewrite.h"
#include "device/cpu/compile/unsupported.h"
#include "device/cuda/compile/nvcc.h"
#include "device/host_compiler.h"
#include "device/source.h"

#define EMULATED_ARCHITECTURE "sm_90" /* as the prelude has it */

/* These give macOS's defaults: undefined symbols are errors, and its own are not interposed. */
#ifdef __linux__
#define LINK_OPTIONS "-shared -Wl,--no-undefined,-Bsymbolic"
#else
#define LINK_OPTIONS "-shared"
#endif

enum { LARGEST_FILE = 256 << 20 };

static const char prelude[] = {
#include "device/cpu/compile/prelude.hpp.bytes"
};
static const char intrinsics[] = {
#include "device/cpu/compile/intrinsics.hpp.bytes"
};
static const char half[] = {
#include "device/cpu/compile/half.hpp.bytes"
};
static const char fp8[] = {
#include "device/cpu/compile/fp8.hpp.bytes"
};
static const char groups[] = {
#include "device/cpu/compile/groups.hpp.bytes"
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
    {"cuda_fp16.h", "#include <gridci/half.hpp>\n"},
    {"cuda_bf16.h", "#include <gridci/half.hpp>\n"},
    {"cuda_fp8.h", fp8},
    {"cooperative_groups.h", groups},
    {"math_constants.h", ""},
    SOURCE_RUNTIME_HEADERS,
    {0},
};

static bool start_command(struct arena *arena, struct strings *command, struct error *error)
{
    if (!host_compiler_command(arena, LANGUAGE_CXX, command, error))
        return false;
    host_compiler_add(arena, command,
                      "-std=gnu++17 -O1 -g1 -w -fPIC -fno-strict-aliasing -fwrapv "
                      "-fno-threadsafe-statics -fno-stack-protector -fvisibility=hidden");
    return true;
}

const char *cpu_identify(struct arena *arena, const struct kernel_source *source, struct hash *hash,
                         struct error *error)
{
    (void)source;
    struct strings command = {0};
    if (!start_command(arena, &command, error))
        return NULL;
    host_compiler_hash(&command, hash);
    source_hash_headers(hash, headers);
    return command.items[0];
}

struct translation {
    struct arena *arena;
    const struct kernel_source *source;
    const char *scratch;
    const char *own_folder; /* of our headers */
    struct buffer preprocessed;
    const char *log;         /* of the latest step */
    const char *unsupported; /* the feature that explains the latest failure, or NULL */
    enum { NVCC_NOT_RUN, NVCC_ABSENT, NVCC_ACCEPTS, NVCC_REJECTS } nvcc;
};

/* Compiles one file of the scratch folder into another, with `options` and `more`. */
static bool run_compiler(struct translation *unit, const char *options, const struct strings *more,
                         const char *input, const char *output, struct error *error)
{
    struct arena *arena = unit->arena;
    struct strings command = {0};
    if (!start_command(arena, &command, error))
        return false;
    if (source_find_flag(unit->source, "*std=c++2?"))
        array_push(arena, &command, "-std=gnu++20");
    host_compiler_add(arena, &command, options);
    host_compiler_add_each(arena, &command, "", more);
    array_push(arena, &command, path_join(arena, unit->scratch, input));
    array_push(arena, &command, "-o");
    array_push(arena, &command, path_join(arena, unit->scratch, output));
    return host_compiler_run(arena, &command, &unit->log, error);
}

/* The toolkit's headers, which no host compiler can use, are hidden. Most bring in `half`. */
static bool write_files(const struct translation *unit, struct error *error)
{
    const char *text = source_unit(unit->arena, unit->source, headers[0].name);
    array_each (name, &unit->source->includes.names)
        if (source_is_toolkit_header(*name) &&
            !embedded_write((struct embedded_file[]){{*name, "#include <gridci/half.hpp>\n"}, {0}},
                            unit->own_folder, error))
            return false;
    return embedded_write(headers, unit->own_folder, error) &&
           embedded_write((struct embedded_file[]){{"unit.cpp", text}, {0}}, unit->scratch, error);
}

static bool preprocess(struct translation *unit, struct compiled *output, struct error *error)
{
    struct arena *arena = unit->arena;
    const char *rule = path_join(arena, unit->scratch, "unit.d");
    struct strings more = {0};
    array_push(arena, &more, arena_format(arena, "-MF%s", rule));
    array_push(arena, &more, arena_format(arena, "-I%s", unit->own_folder));
    host_compiler_add_each(arena, &more, "-I", &unit->source->include);
    if (!write_files(unit, error) ||
        !run_compiler(unit, "-E -MD", &more, "unit.cpp", "whole.ii", error))
        return false;
    includes_read_rule(arena, rule, unit->scratch, &output->inputs);
    return file_read(path_join(arena, unit->scratch, "whole.ii"), LARGEST_FILE, &unit->preprocessed,
                     error);
}

/* c++ would call any function, and a GPU launches only a kernel. */
static bool check_kernels(struct translation *unit, const struct pruned *code, struct error *error)
{
    array_each (entry, &unit->source->entries) {
        const char *name = arena_copy(unit->arena, entry->name, strcspn(entry->name, "< "));
        name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
        const struct value *is_kernel = value_get(code->functions, name);
        if (entry->kind != GRIDCI_KERNEL || !is_kernel || is_kernel->boolean)
            continue;
        unit->nvcc = NVCC_REJECTS; /* or the driver would */
        unit->log = arena_format(unit->arena, "GC_KERNEL: error: %s is not __global__\n", name);
        return error_set(error, STATUS_FAILED, "%s", unit->log);
    }
    return true;
}

/* The prelude defines the handler that the alignment checks call, so UBSan is not linked. */
static bool compile_part(struct translation *unit, enum prune_roots roots, struct compiled *output,
                         struct error *error)
{
    struct arena *arena = unit->arena;
    const struct strings none = {0};
    SCOPED_BUFFER(pruned);
    SCOPED_BUFFER(rewritten);
    struct pruned code =
        prune(arena, buffer_text(&unit->preprocessed), unit->own_folder, roots, &pruned);
    rewrite_for_cpu(buffer_text(&pruned), unit->own_folder, &rewritten);
    if (!file_write(path_join(arena, unit->scratch, "unit.ii"), rewritten.bytes, rewritten.length,
                    error))
        return false;
    unit->unsupported = NULL;
    if (!check_kernels(unit, &code, error))
        return false;
    if (!run_compiler(unit, "-c -fsanitize=alignment", &none, "unit.ii", "unit.o", error)) {
        unit->unsupported = unsupported_find(arena, &code, unit->log);
        return false;
    }
    if (!run_compiler(unit, LINK_OPTIONS, &none, "unit.o", "unit.so", error)) {
        unit->unsupported =
            unit->source->libraries.count ? "functions from the suite's libraries" : NULL;
        return false;
    }
    return file_read(path_join(arena, unit->scratch, "unit.so"), LARGEST_FILE, &output->bytes,
                     error);
}

/* Only nvcc knows for certain whether a source is right. */
static int check_with_nvcc(struct translation *unit)
{
    if (unit->nvcc != NVCC_NOT_RUN)
        return unit->nvcc;
    struct kernel_source source = *unit->source;
    struct compiled output = {unit->arena};
    struct error error;
    const char *log;
    source.architecture = EMULATED_ARCHITECTURE;
    bool accepts =
        nvcc_compile(&source, path_join(unit->arena, unit->scratch, "nvcc"), &output, &log, &error);
    buffer_release(&output.bytes);
    return unit->nvcc = accepts                         ? NVCC_ACCEPTS
                        : error.status == STATUS_FAILED ? NVCC_REJECTS
                                                        : NVCC_ABSENT;
}

/* If a kernel that no test names is unsupported on `cpu`, tries again without it. */
static bool compile_supported_part(struct translation *unit, struct compiled *output,
                                   struct error *error)
{
    if (!preprocess(unit, output, error))
        return false;
    if (compile_part(unit, PRUNE_TO_DEVICE_CODE, output, error))
        return true;
    return error->status == STATUS_FAILED &&
           (unit->unsupported || check_with_nvcc(unit) != NVCC_REJECTS) &&
           compile_part(unit, PRUNE_TO_ENTRIES, output, error);
}

static const char *compiler_version(struct arena *arena)
{
    struct strings command = {0};
    struct error ignored;
    const char *answer = "";
    if (start_command(arena, &command, &ignored)) {
        array_push(arena, &command, "--version");
        host_compiler_run(arena, &command, &answer, &ignored);
    }
    return arena_copy(arena, answer, strcspn(answer, "\n"));
}

bool cpu_compile(const struct kernel_source *source, const char *scratch, struct compiled *output,
                 struct error *error)
{
    struct arena *arena = output->arena;
    struct translation unit = {arena, source, scratch, path_join(arena, scratch, "include"),
                               .log = ""};
    bool compiled = compile_supported_part(&unit, output, error);
    buffer_release(&unit.preprocessed);
    fputs(unit.log, stdout);
    if (compiled) {
        output->compiler = compiler_version(arena);
        return true;
    }
    if (error->status != STATUS_FAILED)
        return false;
    if (unit.unsupported)
        return device_error(error, CAUSE_UNSUPPORTED, "cpu cannot run %s", unit.unsupported);
    return check_with_nvcc(&unit) == NVCC_ACCEPTS &&
           device_error(error, CAUSE_UNSUPPORTED, "cpu cannot compile what nvcc can: %s",
                        host_compiler_first_error(arena, unit.log));
}
