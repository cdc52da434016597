#include "device/cuda/compile/nvcc.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "device/cuda/compile/nvcc_run.h"
#include "device/cuda/compile/target.h"
#include "device/cuda/compile/toolkit.h"
#include "device/host_compiler.h"
#include "device/image.h"
#include "device/source.h"

#define ARCHITECTURE_FLAGS "-arch* --gpu-architecture* -gencode* --generate-code* -code*"

static const char prelude[] = {
#include "device/cuda/compile/nvcc_prelude.cuh.bytes"
};

static const struct embedded_file headers[] = {
    {"gridci/prelude.cuh", prelude},
    {"gridci/signature.h", source_signature_header},
    {0},
};

/* NULL if it does not run. */
static const char *run_nvcc(struct arena *arena, const char *option, struct error *error)
{
    const char *program = toolkit_find_nvcc(arena);
    const char *answer;
    if (!program)
        error_set(error, STATUS_MACHINE, "there is no nvcc %s%s",
                  toolkit_chosen() ? "in CUDA_HOME, "
                                   : "on the PATH; install the CUDA toolkit, or set CUDA_HOME",
                  toolkit_chosen() ? toolkit_chosen() : "");
    else if (host_compiler_run(arena, &(struct strings){(const char *[]){program, option}, 2},
                               &answer, error))
        return answer;
    else
        error_set(error, STATUS_MACHINE, "%s %s fails: %s", program, option,
                  text_trim(arena, answer));
    return NULL;
}

/* From "Cuda compilation tools, release 13.0, V13.0.88". */
static const char *nvcc_version(struct arena *arena, struct error *error)
{
    const char *answer = run_nvcc(arena, "--version", error);
    if (!answer)
        return NULL;
    const char *version = strstr(answer, ", V") ? strstr(answer, ", V") + strlen(", V") : "0";
    return arena_format(arena, "nvcc %.*s", (int)strcspn(version, "\n"), version);
}

static bool find_target(struct arena *arena, const char *architecture, struct target *target,
                        struct error *error)
{
    struct compiler_info info = {nvcc_version(arena, error)};
    const char *list = info.name ? run_nvcc(arena, "--list-gpu-arch", error) : NULL;
    if (!list)
        return false;
    info.major = (int)strtol(info.name + strlen("nvcc"), NULL, 10);
    while ((list = strchr(list, '_')))
        array_push(arena, &info.architectures, (int)strtol(++list, NULL, 10));
    return target_choose(arena, &info, architecture, target, error);
}

const char *nvcc_identify(struct arena *arena, struct hash *hash, struct error *error)
{
    const char *name = nvcc_version(arena, error);
    if (!name)
        return NULL;
    hash_add_text(hash, name);
    host_compiler_hash_file(toolkit_find_nvcc(arena), hash);
    source_hash_headers(hash, headers);

    struct environment environment = environment_inherited(arena);
    const char *host = environment_find_program(arena, &environment, ".", "gcc");
    host_compiler_hash_file(host ? host : "", hash);
    array_each (entry, &environment.entries)
        if (text_starts_with(*entry, "NVCC_") || text_starts_with(*entry, "LIBRARY_PATH="))
            hash_add_text(hash, *entry);
    return name;
}

bool nvcc_links(const struct kernel_source *source)
{
    return source_has(source, GRIDCI_LAUNCHER) ||
           source_find_flag(source, ARCHITECTURE_FLAGS " -rdc* --relocatable-device-code* -dlto");
}

/* Without the quotes, nvcc would take it for a list. */
static void add_folder(struct arena *arena, struct strings *command, const char *folder)
{
    array_push(arena, command,
               arena_format(arena, strchr(folder, ',') ? "-I\"%s\"" : "-I%s", folder));
}

static bool compile_unit(struct nvcc_run *run, const char *options, const char *product,
                         struct compiled *output, struct error *error)
{
    struct arena *arena = run->arena;
    const char *rule = path_join(arena, run->scratch, "unit.d");
    struct strings command = nvcc_run_command(run, options);
    array_push(arena, &command, "--expt-relaxed-constexpr"); /* for std::min and the like */
    if (!source_find_flag(run->source, "-std* --std*"))
        array_push(arena, &command, "-std=c++17");
    if (!source_find_flag(run->source, "-G --device-debug"))
        array_push(arena, &command, "-lineinfo");
    add_folder(arena, &command, run->scratch);
    array_each (folder, &run->source->include)
        add_folder(arena, &command, *folder);
    host_compiler_add(arena, &command, "-MD -MF");
    array_push(arena, &command, rule);
    if (!nvcc_run_step(run, &command, "unit.cu", product, error))
        return false;
    includes_read_rule(output->arena, rule, run->scratch, &output->inputs);
    return true;
}

static bool make_library(struct nvcc_run *run, const struct target *target, struct compiled *output,
                         struct error *error)
{
    const char *options = "-Xcompiler -fPIC,-ffunction-sections,-fdata-sections";
    if (!source_find_flag(run->source, ARCHITECTURE_FLAGS))
        options = arena_format(run->arena, "%s -gencode=arch=compute_%s,code=%s_%s", options,
                               target->number, target->only_ptx ? "compute" : "sm", target->number);
    return compile_unit(run, arena_format(run->arena, "-c -DGRIDCI_LIBRARY %s", options), "unit.o",
                        output, error) &&
           nvcc_run_link(run, options, "unit.o", output, error);
}

/*
 * Reads an entry's name for the driver from ".global .u64 gridci_entry_0 = generic(NAME);". That
 * line is made a comment, so that the module is as it would have been without it.
 */
static const char *extract_entry_name(struct arena *arena, char *ptx, size_t index)
{
    char *line = strstr(ptx, arena_format(arena, " gridci_entry_%zu = ", index));
    if (!line)
        return NULL;
    const char *name = strchr(line, '=') + strlen("= ");
    name += text_starts_with(name, "generic(") ? strlen("generic(") : 0;
    while (line > ptx && line[-1] != '\n')
        line--;
    line[0] = line[1] = '/';
    return arena_copy(arena, name, strcspn(name, ");"));
}

static bool make_image(struct nvcc_run *run, const struct target *target, struct compiled *output,
                       struct error *error)
{
    struct arena *arena = run->arena;
    SCOPED_BUFFER(ptx);
    SCOPED_BUFFER(cubin);
    if (!compile_unit(run, arena_format(arena, "-ptx -arch=compute_%s", target->number), "unit.ptx",
                      output, error) ||
        !nvcc_run_read(run, "unit.ptx", &ptx, error))
        return false;
    struct image image = {.origin = ""};
    array_each (entry, &run->source->entries) {
        const char *name = extract_entry_name(arena, ptx.bytes, image.kernels.count);
        if (!name)
            return error_set(error, STATUS_FAILED, "%s is not on the device", entry->name);
        array_push(arena, &image.kernels, {name, {entry->kind}});
    }

    /* Even where only the PTX is kept, this step finds the errors in it. */
    struct strings command =
        nvcc_run_command(run, arena_format(arena, "-cubin -arch=sm_%s", target->number));
    if (!source_find_flag(run->source, "-G --device-debug"))
        array_push(arena, &command, "-lineinfo");
    if (!file_write(path_join(arena, run->scratch, "unit.ptx"), ptx.bytes, ptx.length, error) ||
        !nvcc_run_step(run, &command, "unit.ptx", "unit.cubin", error) ||
        !nvcc_run_read(run, "unit.cubin", &cubin, error))
        return false;
    image.bytes = target->only_ptx ? ptx.bytes : cubin.bytes;
    image.size = target->only_ptx ? ptx.length : cubin.length;
    image_write(&image, &output->bytes);
    return true;
}

/* Called after a failure. If even an empty file fails, the host compiler is missing or too new. */
static void blame_machine(struct nvcc_run *run, struct error *error)
{
    const char *host =
        source_find_flag(run->source, "-ccbin* --compiler-bindir* *allow-unsupported-compiler");
    struct strings command = {0};
    array_push(run->arena, &command, run->program);
    host_compiler_add(run->arena, &command, "-ptx -x cu /dev/null -o /dev/null");
    const char *log;
    struct error failure;
    if (!host && !host_compiler_run(run->arena, &command, &log, &failure))
        error_set(error, STATUS_MACHINE, "%s cannot compile even an empty file: %.500s",
                  run->program, text_trim(run->arena, log));
}

bool nvcc_compile(const struct kernel_source *source, const char *scratch, struct compiled *output,
                  const char **log, struct error *error)
{
    struct arena *arena = output->arena;
    struct nvcc_run run = {arena, toolkit_find_nvcc(arena), source, scratch, ""};
    struct target target;
    const struct embedded_file unit[] = {{"unit.cu", source_unit(arena, source, headers[0].name)},
                                         {0}};
    *log = "";
    if (!find_target(arena, source->architecture, &target, error) ||
        !embedded_write(headers, scratch, error) || !embedded_write(unit, scratch, error))
        return false;
    bool compiled = (nvcc_links(source) ? make_library : make_image)(&run, &target, output, error);
    *log = run.log;
    if (!compiled && error->status == STATUS_FAILED)
        blame_machine(&run, error);
    return compiled;
}
