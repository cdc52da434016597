/*
 * Links launchers. Only what they reach is kept, so the rest of a file, its `main` too, needs none
 * of its libraries.
 */
#include <dlfcn.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/library.h"
#include "base/path.h"
#include "base/text.h"
#include "device/cuda/compile/nvcc_run.h"
#include "device/cuda/compile/toolkit.h"
#include "device/host_compiler.h"

static const char exports[] = "{ global: gridci_*; local: *; };\n";

/* These are linked as needed, without the suite having to list them. */
static const char *const usual_libraries[] = {"cuda",  "cublas",   "cublasLt", "curand",
                                              "cufft", "cusparse", "cusolver"};

/* Without the quotes, nvcc would split the path at commas, and its shell at blanks. */
static void add_linker_option(const struct nvcc_run *run, struct strings *command,
                              const char *option, const char *path)
{
    array_push(run->arena, command, "-Xlinker");
    array_push(run->arena, command,
               arena_format(run->arena, "\"%s%s\"", option, path_absolute(run->arena, path)));
}

/* The program may be a link or a script, so it is asked where it really is. */
static struct strings find_toolkit_libraries(const struct nvcc_run *run)
{
    static const char mark[] = "#$ _HERE_=";
    struct strings command = {0};
    array_push(run->arena, &command, run->program);
    host_compiler_add(run->arena, &command, "--dryrun -E -x cu /dev/null");
    const char *log;
    struct error ignored;
    host_compiler_run(run->arena, &command, &log, &ignored);
    const char *here = strstr(log, mark);
    if (!here)
        return (struct strings){0};
    here += strlen(mark);
    return toolkit_libraries(run->arena, arena_copy(run->arena, here, strcspn(here, "\n")));
}

/* pip's libraries have only the names with a version. */
static void add_usual(const struct nvcc_run *run, struct strings *command,
                      const struct strings *folders, const char *name)
{
    struct arena *arena = run->arena;
    struct strings files = {0};
    array_each (folder, folders) {
        const char *patterns[] = {"lib%s.so", "lib%s.so.[1-9]*", "stubs/lib%s.so"};
        for (size_t i = 0; i < COUNT_OF(patterns); i++)
            glob_paths(arena, *folder, arena_format(arena, patterns[i], name), false, &files);
        if (!files.count)
            continue;
        add_linker_option(run, command, "", path_join(arena, *folder, files.items[0]));
        return;
    }
}

/* For a toolkit that has no stub of the driver, such as pip's. */
static void add_driver(const struct nvcc_run *run, struct strings *command)
{
    struct error ignored;
    void *driver = library_open((const char *const[]){"libcuda.so.1", NULL}, &ignored);
    void *function = driver ? dlsym(driver, "cuInit") : NULL;
    if (function)
        add_linker_option(run, command, "", library_path(function));
}

static void add_toolkit(const struct nvcc_run *run, struct strings *command)
{
    struct strings folders = find_toolkit_libraries(run);
    host_compiler_add_each(run->arena, command, "-L", &folders);
    array_each (folder, &folders)
        add_linker_option(run, command, "-rpath=", *folder);
    for (size_t i = 0; i < COUNT_OF(usual_libraries); i++)
        add_usual(run, command, &folders, usual_libraries[i]);
    add_driver(run, command);
}

static void add_suites_libraries(const struct nvcc_run *run, struct strings *command)
{
    struct arena *arena = run->arena;
    array_each (flag, &run->source->flags)
        if (text_starts_with(*flag, "-L") && ((*flag)[2] || flag[1]))
            add_linker_option(run, command, "-rpath=", (*flag)[2] ? *flag + 2 : flag[1]);
    array_each (library, &run->source->libraries) {
        if (!file_exists(*library) || file_is_folder(*library)) {
            array_push(arena, command, arena_format(arena, "-l%s", *library));
            continue;
        }
        if (text_ends_with(*library, ".o") || text_ends_with(*library, ".a")) {
            array_push(arena, command, path_absolute(arena, *library));
            continue;
        }
        add_linker_option(run, command, "", *library);
        add_linker_option(run, command, "-rpath=", path_folder(arena, *library));
    }
}

/* The linker has named each file that it read. Shared libraries are read again at every run. */
static void read_link_trace(struct nvcc_run *run, struct compiled *output)
{
    SCOPED_BUFFER(rest);
    struct strings lines = text_split(run->arena, run->log, "\n");
    array_each (line, &lines) {
        if (text_starts_with(*line, run->scratch) && !strstr(*line, ": "))
            continue;
        if (!file_exists(*line))
            buffer_format(&rest, "%s\n", *line);
        else if (!strstr(*line, ".so") && text_index(*line, output->inputs.items) < 0)
            array_push(output->arena, &output->inputs, arena_string(output->arena, *line));
    }
    run->log = buffer_keep(&rest, run->arena);
}

bool nvcc_run_link(struct nvcc_run *run, const char *options, const char *object,
                   struct compiled *output, struct error *error)
{
    struct arena *arena = run->arena;
    const char *script = path_join(arena, run->scratch, "exports");
    struct strings command = nvcc_run_command(run, options);
    host_compiler_add(arena, &command,
                      "-shared -Xlinker --gc-sections,--as-needed,-z,defs,--trace");
    add_linker_option(run, &command, "--version-script=", script);
    array_push(arena, &command, path_join(arena, run->scratch, object));
    add_suites_libraries(run, &command);
    add_toolkit(run, &command);
    bool linked = file_write(script, exports, strlen(exports), error) &&
                  nvcc_run_step(run, &command, NULL, "unit.so", error);
    read_link_trace(run, output);
    return linked && nvcc_run_read(run, "unit.so", &output->bytes, error);
}
