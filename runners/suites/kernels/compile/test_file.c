/* The child that compiles a test file with the C compiler, and lists its cases. */
#include "base/data/json.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process/message.h"
#include "base/process/spawn.h"
#include "base/text.h"
#include "device/host_compiler.h"
#include "runners/suites/kernels/children.h"
#include "runners/suites/kernels/compile/build.h"
#include "runners/suites/kernels/compile/variant.h"

enum { LARGEST_LIBRARY = 1 << 30 };

static const char header[] = {
#include "runners/suites/kernels/gridci.h.bytes"
};

static bool compile_tests(struct build *build, struct compiled *output, struct error *error)
{
    struct arena *arena = &build->arena;
    const char *built = path_join(arena, build->scratch, "tests.so");
    array_push(arena, &build->command, arena_format(arena, "-I%s", build->scratch));
    host_compiler_add(arena, &build->command, "-lm -MD -o");
    array_push(arena, &build->command, built);
    array_push(arena, &build->command, arena_format(arena, "-MF%s.d", built));
    if (!embedded_write((struct embedded_file[]){{"gridci.h", header}, {0}}, build->scratch,
                        error) ||
        !spawn_tool(build->command.items, error))
        return false;
    includes_read_rule(arena, arena_format(arena, "%s.d", built), build->scratch, &output->inputs);
    return file_read(built, LARGEST_LIBRARY, &output->bytes, error);
}

static const char *build_tests(struct build *build, struct error *error)
{
    struct arena *arena = &build->arena;
    struct strings *command = &build->command;
    const char *file = build->source.path = value_get_text(build->request, "file", "");
    if (!host_compiler_command(arena, LANGUAGE_C, command, error))
        return NULL;
    host_compiler_add(arena, command,
                      "-std=gnu11 -O2 -g1 -shared -fPIC -Wall -Wno-override-init "
                      "-Werror=implicit-function-declaration -Werror=int-conversion "
                      "-Werror=incompatible-pointer-types");
    struct strings defines = value_get_strings(arena, build->request, "defines");
    host_compiler_add_each(arena, command, "-D", &defines);
    host_compiler_add_each(arena, command, "-I", &build->source.include);
    array_push(arena, command, *file == '-' ? arena_format(arena, "./%s", file) : file);

    host_compiler_hash(command, &build->hash);
    hash_add_text(&build->hash, header);
    build->compile = compile_tests;
    return build_produce(build, command->items[0], error);
}

static void send_test(const struct gc_test_ *test)
{
    SCOPED_ARENA(arena);
    const struct gc_clause_ *wanted = cases_find_clause(test, gc_architecture_clause_);
    const struct gc_clause_ *devices = cases_find_clause(test, gc_devices_clause_);
    struct value *architectures = value_list(&arena);
    for (size_t i = 0; wanted && i < wanted->count; i++)
        value_append(&arena, architectures,
                     value_string(&arena, ((const char *const *)wanted->values)[i]));

    struct value *message = value_map(&arena);
    value_put_number(&arena, message, "line", test->line);
    value_put(&arena, message, "architectures", architectures);
    value_put_number(&arena, message, "devices", devices ? *(const int *)devices->values : 0);
    value_put_flag(&arena, message, "timed", cases_find_clause(test, gc_benchmark_clause_));
    message_send(message);
}

static bool send_cases(const struct gc_test_ *test, struct error *error)
{
    SCOPED_BUFFER(last_kernels);
    size_t count = cases_count(test, error);
    for (size_t number = 0; number < count; number++) {
        SCOPED_ARENA(arena);
        size_t baseline = number;
        if (!cases_find_baseline(test, &baseline, error))
            return false;
        struct test_case test_case = cases_select(&arena, test, number);
        const struct value *kernels = variant_describe(&arena, &test_case);
        const char *as_text = json_text(&arena, kernels);

        struct value *message = value_map(&arena);
        value_put_text(&arena, message, "case", test_case.name);
        if (baseline != number)
            value_put_number(&arena, message, "baseline", (double)baseline);
        if (!text_equal(as_text, buffer_text(&last_kernels)))
            value_put(&arena, message, "kernels", kernels);
        message_send(message);
        buffer_truncate(&last_kernels, 0);
        buffer_add_text(&last_kernels, as_text);
    }
    return count != 0;
}

static bool list_cases(struct build *build, struct error *error)
{
    struct test_file file = {0};
    const char *library = build_tests(build, error);
    if (!library || !cases_load(&build->arena, library, &file, error))
        return false;
    array_each (test, &file.tests) {
        send_test(*test);
        if (!send_cases(*test, error))
            return false;
    }
    return file.tests.count || error_set(error, STATUS_FAILED, "the file has no GC_TEST");
}

bool kernels_list_main(const char *const *arguments, struct error *error)
{
    (void)arguments;
    return build_serve(list_cases, error);
}
