/* The children that compile: test files with the C compiler, kernels with the back end's. */
#include <limits.h>
#include <stdlib.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/message.h"
#include "base/path.h"
#include "base/spawn.h"
#include "device/host_compiler.h"
#include "device/source.h"
#include "runners/errand.h"
#include "runners/kernels/cache.h"
#include "runners/kernels/cases.h"
#include "runners/kernels/children.h"

static const char header[] = {
#include "runners/kernels/gridci.h.bytes"
};

static const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder ? folder : "/tmp";
}

/* Where the source is to blame, the compiler's own words are in the output already. */
static bool refuse_source(const char *path, struct error *error)
{
    return outcome_of_error(error) == OUTCOME_FAILED &&
           error_set(error, STATUS_FAILED, "%s does not compile", path);
}

/* Returns the library's path. */
static const char *compile_tests(struct arena *arena, const struct value *request,
                                 struct error *error)
{
    const char *file = value_get_text(request, "file", "");
    struct strings defines = value_get_strings(arena, request, "defines");
    struct strings include = value_get_strings(arena, request, "include");
    struct strings command = {0};
    if (!host_compiler_command(arena, LANGUAGE_C, &command, error))
        return NULL;
    host_compiler_add(
        arena, &command,
        "-std=gnu11 -O2 -g1 -shared -fPIC -Wall -Werror=implicit-function-declaration "
        "-Werror=int-conversion -Werror=incompatible-pointer-types");
    array_each (define, &defines)
        array_push(arena, &command, arena_format(arena, "-D%s", *define));
    array_each (folder, &include)
        array_push(arena, &command, arena_format(arena, "-I%s", *folder));
    array_push(arena, &command, *file == '-' ? arena_format(arena, "./%s", file) : file);

    struct hash hash = hash_start();
    host_compiler_hash(&command, &hash);
    hash_add_text(&hash, header);
    if (!cache_hash_source(&hash, file, &include, error))
        return NULL;
    const char *library = cache_path(arena, value_get_text(request, "cache", ""), &hash);
    if (file_exists(library))
        return library;

    const char *built = path_join(arena, scratch_folder(), "tests.so");
    array_push(arena, &command, arena_format(arena, "-I%s", scratch_folder()));
    host_compiler_add(arena, &command, "-lm -o");
    array_push(arena, &command, built);
    if (!embedded_write((struct embedded_file[]){{"gridci.h", header}, {0}}, scratch_folder(),
                        error))
        return NULL;
    if (spawn_tool(command.items, error))
        return cache_store(built, library, error) ? library : NULL;
    refuse_source(file, error);
    return NULL;
}

static void send_case(const struct gc_test_ *test, size_t index, size_t number)
{
    SCOPED_ARENA(arena);
    struct test_case test_case = cases_select(&arena, test, number);
    struct value *modules = value_list(&arena);
    array_each (module, &test_case.modules) {
        struct value *map = value_map(&arena);
        value_put_text(&arena, map, "path", module->source.path);
        value_put_text(&arena, map, "preamble", module->source.preamble);
        value_put(&arena, map, "entries", value_from_strings(&arena, &module->source.entries));
        value_append(&arena, modules, map);
    }
    struct value *message = value_map(&arena);
    value_put_text(&arena, message, "case", test_case.name);
    value_put_number(&arena, message, "test", (double)index);
    value_put_number(&arena, message, "number", (double)number);
    value_put(&arena, message, "modules", modules);
    message_send(message);
}

static bool list_cases(struct arena *arena, const struct value *request, struct error *error)
{
    struct test_file file = {0};
    const char *library = compile_tests(arena, request, error);
    if (!library || !cases_load(arena, library, &file, error))
        return false;
    if (!file.tests.count)
        return error_set(error, STATUS_FAILED, "the file has no GC_TEST");
    struct value *message = value_map(arena);
    value_put_text(arena, message, "library", library);
    message_send(message);

    for (size_t index = 0; index < file.tests.count; index++) {
        size_t count = cases_count(file.tests.items[index], error);
        if (!count)
            return false;
        for (size_t number = 0; number < count; number++)
            send_case(file.tests.items[index], index, number);
    }
    return true;
}

static struct kernel_source read_source(struct arena *arena, const struct value *request)
{
    SCOPED_BUFFER(preamble);
    struct strings defines = value_get_strings(arena, request, "defines");
    buffer_add_text(&preamble, value_get_text(request, "preamble", ""));
    array_each (define, &defines) {
        int length = (int)strcspn(*define, "=");
        buffer_format(&preamble, "#define %.*s %s\n", length, *define, *define + length + 1);
    }
    char real[PATH_MAX];
    const char *path = value_get_text(request, "path", "");
    return (struct kernel_source){
        .path = realpath(path, real) ? arena_string(arena, real) : path,
        .preamble = buffer_keep(&preamble, arena),
        .entries = value_get_strings(arena, request, "entries"),
        .include = value_get_strings(arena, request, "include"),
        .architecture = value_get_text(request, "architecture", ""),
    };
}

static bool compile_module(struct arena *arena, const struct value *request, struct error *error)
{
    const struct executor *executor =
        executor_named(value_get_text(request, "device", NULL), error);
    struct kernel_source source = read_source(arena, request);
    struct hash hash = hash_start();
    const char *compiler = executor ? executor->identify(arena, &hash, error) : NULL;
    if (!compiler || !cache_hash_source(&hash, source.path, &source.include, error))
        return false;
    hash_add_text(&hash, source_unit(arena, &source, ""));
    hash_add_text(&hash, source.architecture);
    array_each (folder, &source.include)
        hash_add_text(&hash, *folder);

    const char *binary = cache_path(arena, value_get_text(request, "cache", ""), &hash);
    const char *built = path_join(arena, scratch_folder(), "module");
    if (!file_exists(binary)) {
        if (!executor->compile(&source, scratch_folder(), built, error))
            return refuse_source(path_for_people(source.path), error);
        if (!cache_store(built, binary, error))
            return false;
    }
    struct value *message = value_map(arena);
    value_put_text(arena, message, "binary", binary);
    value_put_text(arena, message, "compiler", compiler);
    message_send(message);
    return true;
}

static bool serve(bool (*work)(struct arena *, const struct value *, struct error *),
                  struct error *error)
{
    SCOPED_ARENA(arena);
    const struct value *request = message_receive(&arena);
    if (!request)
        return error_set(error, STATUS_USAGE, "no request came");
    if (work(&arena, request, error))
        errand_report(OUTCOME_PASSED, NULL);
    else
        errand_report(outcome_of_error(error), error->message);
    return true;
}

bool kernels_list_main(const char *const *arguments, struct error *error)
{
    (void)arguments;
    return serve(list_cases, error);
}

bool kernels_compile_main(const char *const *arguments, struct error *error)
{
    (void)arguments;
    return serve(compile_module, error);
}
