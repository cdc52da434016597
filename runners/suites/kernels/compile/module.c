/* The child that compiles entries from one file, with the back end's compiler. */
#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "device/source.h"
#include "runners/suites/kernels/children.h"
#include "runners/suites/kernels/compile/build.h"
#include "runners/suites/kernels/compile/flags.h"

static void add_defines(const struct strings *defines, struct buffer *preamble)
{
    array_each (define, defines) {
        const char *equals = strchr(*define, '=');
        buffer_format(preamble, "#define %.*s %s\n", (int)strcspn(*define, "="), *define,
                      equals ? equals + 1 : "1");
    }
}

/* Only CUDA's compilers are given the flags, so for others the preprocessor's are applied here. */
static void apply_flags(struct arena *arena, struct kernel_source *source, struct buffer *preamble)
{
    struct strings defined = {0}, undefined = {0};
    flags_add_values(arena, &source->flags, "-D", "--define-macro", &defined);
    flags_add_values(arena, &source->flags, "-U", "--undefine-macro", &undefined);
    flags_add_values(arena, &source->flags, "-include", "--pre-include", &source->forced);
    array_each (folder, &source->system)
        array_push(arena, &source->include, *folder);
    add_defines(&defined, preamble);
    array_each (name, &undefined)
        buffer_format(preamble, "#undef %s\n", *name);
    array_each (header, &source->forced) {
        *header = file_exists(*header) ? path_absolute(arena, *header) : *header;
        buffer_format(preamble, "#include \"%s\"\n", *header);
    }
}

static const char *make_preamble(struct build *build)
{
    SCOPED_BUFFER(preamble);
    struct strings defines = value_get_strings(&build->arena, build->request, "defines");
    if (build->executor->kind != DEVICE_CUDA)
        apply_flags(&build->arena, &build->source, &preamble);
    buffer_add_text(&preamble, value_get_text(build->request, "preamble", ""));
    add_defines(&defines, &preamble);
    return buffer_keep(&preamble, &build->arena);
}

static void read_source(struct build *build)
{
    struct arena *arena = &build->arena;
    const struct value *request = build->request;
    struct kernel_source *source = &build->source;
    char real[PATH_MAX];
    const char *path = value_get_text(request, "path", "");
    source->path = realpath(path, real) ? arena_string(arena, real) : path;
    source->form = source_form_of(path);
    source->architecture = value_get_text(request, "architecture", "");
    source->compiler = (enum compiler)value_get_number(request, "compiler", COMPILER_AUTO);
    struct strings flags = value_get_strings(arena, request, "flags");
    source->flags = flags_for_any_step(arena, &flags);
    source->libraries = value_get_strings(arena, request, "libraries");
    flags_add_values(arena, &source->flags, "-I", "--include-path", &source->include);
    flags_add_values(arena, &source->flags, "-isystem", "--system-include", &source->system);
    source->preamble = make_preamble(build);
    array_each (entry, value_get_items(request, "entries"))
        array_push(arena, &source->entries,
                   {value_get_text(*entry, "entry", ""),
                    (enum gridci_kind)value_get_number(*entry, "kind", 0)});
}

/* What the back end cannot do of all that the source needs, or NULL. */
static const char *find_unsupported(const struct executor *executor,
                                    const struct kernel_source *source)
{
    if (!(executor->forms & source->form))
        return source_form_name(source->form);
    if (!executor->has_launchers && source_has(source, GRIDCI_LAUNCHER))
        return "a launcher, which is CUDA's host code";
    if (!executor->has_variables && source_has(source, GRIDCI_VARIABLE))
        return "a test that sets variables";
    return NULL;
}

static void hash_source(struct build *build)
{
    const struct kernel_source *source = &build->source;
    hash_add_text(&build->hash, device_kind_names[build->executor->kind]);
    hash_add_text(&build->hash, source_unit(&build->arena, source, ""));
    hash_add_text(&build->hash, source->architecture);
    hash_add(&build->hash, &source->compiler, sizeof source->compiler);
    flags_hash(&source->flags, &build->hash);
    hash_add_text(&build->hash, text_join(&build->arena, &source->libraries, "\n"));
}

static bool compile_module(struct build *build, struct compiled *output, struct error *error)
{
    return build->executor->compile(&build->source, build->scratch, output, error);
}

static bool build_module(struct build *build, struct error *error)
{
    const struct kernel_source *source = &build->source;
    const char *device = value_get_text(build->request, "device", "");
    if (!(build->executor = executor_named(device, error)))
        return false;
    read_source(build);
    if (!file_exists(source->path))
        return error_set(error, STATUS_FAILED, "%s does not exist", source->path);
    const char *unsupported = find_unsupported(build->executor, source);
    if (unsupported)
        return device_error(error, CAUSE_UNSUPPORTED, "%s cannot run %s", device, unsupported);

    const char *compiler = build->executor->identify(&build->arena, source, &build->hash, error);
    hash_source(build);
    build->compile = compile_module;
    return compiler && build_produce(build, compiler, error);
}

bool kernels_compile_main(const char *const *arguments, struct error *error)
{
    (void)arguments;
    return build_serve(build_module, error);
}
