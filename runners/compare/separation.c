#include "runners/compare/separation.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "device/backend.h"
#include "runners/compare/origin.h"

#define FILE_CLOCK_TICK 0.02
#define OTHER_ROOTS "GRIDCI_OTHER_ROOTS"
/* Otherwise CMake takes the other side's file for up to date, if their times are within 1s. */
#define INSTALL_ALWAYS "CMAKE_INSTALL_ALWAYS"
enum { LARGEST_TRACE = 64 << 20 };

static const char sitecustomize[] = {
#include "runners/compare/sitecustomize.py.bytes"
};

/* Caches that are keyed by content stay shared, so that the same kernel is tuned the same. */
static const char *const caches_by_name[] = {"TORCH_EXTENSIONS_DIR", "FLASHINFER_WORKSPACE_BASE",
                                             "CUPY_CACHE_DIR"};

static void move_variables(const struct separation *separation, struct side *old)
{
    struct arena *arena = old->parent->arena;
    environment_set_all(arena, &old->environment,
                        old_variables(arena, &separation->roots, &old->environment));
}

static void redirect(struct separation *separation, struct side *old)
{
    struct run *run = old->parent;
    for (const char *const *mask = backend_masks; *mask; mask++)
        environment_set(run->arena, &old->environment, *mask,
                        environment_get(&run->environment, *mask));
    for (size_t i = 0; i < COUNT_OF(caches_by_name); i++)
        environment_set(
            run->arena, &old->environment, caches_by_name[i],
            arena_format(run->arena, "%s/.gridci/%s", old->cell->folder, caches_by_name[i]));
    environment_set(run->arena, &old->environment, INSTALL_ALWAYS, "1");
    move_variables(separation, old);
}

/* A file that is written after this call has a later time than the one returned. */
static struct timespec mark_time(struct run *run)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    loop_pause(run->loop, FILE_CLOCK_TICK);
    return now;
}

/* Within a bisection there is a third checkout, the user's. */
static void watch_installed(struct arena *arena, struct separation *separation)
{
    struct strings paths = {0}, roots = text_split(arena, getenv(OTHER_ROOTS) ?: "", ":");
    array_push(arena, &roots, separation->roots.new);
    array_each (root, &roots)
        installed_add_from_cmake(arena, *root, &paths);
    installed_add_replaced(arena, &separation->old_programs, &paths);
    array_append(arena, &paths, &separation->once_shared);
    separation->watch = os_watch_files(arena, &paths);
}

/* A set-up may build with what it has itself installed, and may run a program as a tool. */
static void end_watch_of_setup(struct arena *arena, struct separation *separation,
                               struct timespec began)
{
    struct strings read = os_end_watch(arena, &separation->watch);
    array_each (path, &read)
        if (file_exists(*path) && !origin_is_since(*path, began) && !file_is_program(*path))
            array_push(arena, &separation->shared, *path);
}

void separation_before_old(struct separation *separation, struct side *old)
{
    separation->started_at = mark_time(old->parent);
    redirect(separation, old);
    watch_installed(old->parent->arena, separation);
}

void separation_before_new(struct separation *separation, struct side *old)
{
    struct run *run = old->parent;
    struct arena *arena = run->arena;
    end_watch_of_setup(arena, separation, separation->started_at);
    move_variables(separation, old); /* its set-up may have made more of the paths exist */
    separation->old_programs =
        installed_on_path(arena, &old->environment, separation->started_at, separation->roots.old);
    environment_set(arena, &run->environment, INSTALL_ALWAYS, "1");
    separation->split_at = mark_time(run);
    struct strings from_old = {0};
    installed_add_from_cmake(arena, separation->roots.old, &from_old);
    separation->watch = os_watch_files(arena, &from_old);
}

/* A suite may have a PYTHONPATH of its own, which replaces the side's. */
static void add_to_python_path(const struct separation *separation, struct side *side)
{
    struct arena *arena = side->parent->arena;
    environment_prepend(arena, &side->environment, "PYTHONPATH", separation->folder);
    struct cell *cell = cell_copy(arena, side->cell);
    array_each (suite, &cell->suites) {
        const char *own = value_get_text(suite->settings.env, "PYTHONPATH", NULL);
        if (!own || text_equal(own, value_get_text(cell->settings.env, "PYTHONPATH", "")))
            continue;
        struct value *variables = value_copy(arena, suite->settings.env);
        value_put_text(arena, variables, "PYTHONPATH",
                       *own ? arena_format(arena, "%s:%s", separation->folder, own)
                            : separation->folder);
        suite->settings.env = variables;
    }
    side->cell = cell;
}

/* Each process adds a dot and more to `name`. NULL ends the trace. */
static void trace_as(const struct separation *separation, struct side *side, const char *name)
{
    struct arena *arena = side->parent->arena;
    const char *path = name ? path_join(arena, separation->folder, name) : NULL;
    environment_set(arena, &side->environment, "LD_DEBUG", name ? "files" : NULL);
    environment_set(arena, &side->environment, "LD_DEBUG_OUTPUT", path);
    environment_set(arena, &side->environment, "GRIDCI_TRACE", path);
}

static void begin(const struct separation *separation, struct side *side, const char *name,
                  const char *own, const char *other)
{
    struct arena *arena = side->parent->arena;
    environment_set(arena, &side->environment, "GRIDCI_OWN_ROOT", own);
    if (other)
        environment_prepend(arena, &side->environment, OTHER_ROOTS, other);
    add_to_python_path(separation, side);
    trace_as(separation, side, name);
}

static bool write_sitecustomize(struct arena *arena, const struct separation *separation,
                                struct error *error)
{
    return file_write(path_join(arena, separation->folder, "sitecustomize.py"), sitecustomize,
                      sizeof sitecustomize - 1, error);
}

bool separation_begin_trace(struct separation *separation, struct side *old, struct side *new,
                            struct error *error)
{
    struct run *run = old->parent;
    end_watch_of_setup(run->arena, separation, separation->split_at);
    if (!(separation->folder = run_make_folder(run, run->arena, error)))
        return false;
    begin(separation, old, "old", separation->roots.old, separation->roots.new);
    /* The new side is not redirected, because the cell's own run will not be. */
    begin(separation, new, "new", separation->roots.new, NULL);
    if (!write_sitecustomize(run->arena, separation, error))
        return false;
    watch_installed(run->arena, separation);
    return true;
}

void separation_after_old(struct separation *separation, struct side *old)
{
    struct arena *arena = old->parent->arena;
    struct strings read = os_end_watch(arena, &separation->watch);
    array_append(arena, &separation->shared, &read);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

#define PROGRAM_MARK "initialize program: "
static const char *const all_files[] = {"calling init: ", PROGRAM_MARK, "import: ", NULL};
static const char *const programs[] = {PROGRAM_MARK, NULL};

/* The file that a line of the trace names, or NULL. A relative path is in the side's own folder. */
static const char *path_in(struct arena *arena, const struct side *side, const char *line,
                           const char *const *marks)
{
    for (size_t i = 0; marks[i]; i++) {
        const char *name = strstr(line, marks[i]);
        if (!name)
            continue;
        name += strlen(marks[i]);
        return environment_find_program(arena, &side->environment, side->cell->folder, name)
                   ?: path_join(arena, side->cell->folder, name);
    }
    return NULL;
}

/* Sorted, and without links. */
static struct strings read_trace(struct arena *arena, const struct separation *separation,
                                 const struct side *side, const char *pattern,
                                 const char *const *marks)
{
    struct strings traces = {0}, paths = {0};
    glob_paths(arena, separation->folder, pattern, false, &traces);
    array_each (name, &traces) {
        SCOPED_ARENA(scratch);
        SCOPED_BUFFER(text);
        file_read(path_join(&scratch, separation->folder, *name), LARGEST_TRACE, &text,
                  &(struct error){0});
        struct strings lines = text_split(&scratch, buffer_text(&text), "\n");
        array_each (line, &lines) {
            const char *path = path_in(&scratch, side, *line, marks);
            if (path && file_exists(path) && !file_is_folder(path))
                array_push(arena, &paths, arena_string(arena, path_resolve(&scratch, path)));
        }
    }
    if (paths.count)
        qsort(paths.items, paths.count, sizeof *paths.items, compare_paths);
    return paths;
}

static bool holds(const struct strings *sorted, const char *path)
{
    return sorted->count &&
           bsearch(&path, sorted->items, sorted->count, sizeof path, compare_paths);
}

/* Those that the old side ran, and that are neither its own nor installed tools. */
static struct strings outside_programs(struct arena *arena, const struct separation *separation,
                                       const struct side *old)
{
    struct strings all = read_trace(arena, separation, old, "old.*", programs), outside = {0};
    array_each (path, &all)
        if (!path_is_within(*path, separation->roots.old) && !origin_has_digest(*path) &&
            !origin_is_tool(arena, *path, &old->environment))
            array_push(arena, &outside, *path);
    return outside;
}

bool separation_old_built_outside(const struct separation *separation, const struct side *old)
{
    SCOPED_ARENA(scratch);
    struct strings paths = outside_programs(&scratch, separation, old);
    array_each (path, &paths)
        if (origin_is_since(*path, separation->started_at))
            return true;
    return false;
}

/* What the old side has written looks up to date to the user's next build. */
static bool refuse(const struct separation *separation, struct error *error, const char *path,
                   const char *why)
{
    bool may_be_old = origin_is_since(path, separation->started_at) &&
                      !path_is_within(path, separation->roots.old) &&
                      !path_is_within(path, separation->roots.new);
    return error_set(error, STATUS_USAGE,
                     "both sides would use %s, %s; have `setup` build or install the project "
                     "within its own folder%s",
                     path, why,
                     may_be_old ? ". That file may now hold the old commit's code: delete it and "
                                  "what was built with it, and build again"
                                : "");
}

bool separation_end_trace(struct separation *separation, struct side *old, struct side *new,
                          struct error *error)
{
    SCOPED_ARENA(scratch);
    const struct roots *roots = &separation->roots;
    trace_as(separation, old, NULL);
    trace_as(separation, new, NULL);
    struct strings olds = read_trace(&scratch, separation, old, "old.*", all_files);
    struct strings news = read_trace(&scratch, separation, new, "new.*", all_files);
    array_each (path, &news)
        if (origin_is_checkout(&scratch, *path, roots->old))
            return refuse(separation, error, *path, "which is the old side's");
    struct strings installed = origin_list_installed(&scratch, roots->new);
    bool ran_own_code = false;
    array_each (path, &olds) {
        ran_own_code |= path_is_within(*path, roots->old);
        if (origin_is_checkout(&scratch, *path, roots->new))
            return refuse(separation, error, *path, "which is the new side's");
        if (!holds(&news, *path))
            continue;
        if (origin_is_since(*path, separation->split_at) && !origin_has_digest(*path))
            return refuse(separation, error, *path, "which one of them has just written");
        if (origin_is_installed_copy(&scratch, *path, new->cell, roots->new) ||
            origin_is_own_library(&scratch, *path, roots->new))
            return refuse(separation, error, *path, "which is an installed copy of the project's");
        if (text_index(*path, installed.items) >= 0)
            return refuse(separation, error, *path, "which CMake has installed from your checkout");
        if (!path_is_within(*path, roots->new) &&
            (origin_is_cmake_build(&scratch, *path, roots->new) ||
             origin_is_cmake_build(&scratch, *path, roots->old)))
            return refuse(separation, error, *path, "which is built from only one of them");
    }
    if (separation->shared.count)
        return refuse(separation, error, separation->shared.items[0],
                      "which is installed from only one of them");
    if (ran_own_code)
        return true;
    struct strings outside = outside_programs(&scratch, separation, old);
    array_each (path, &outside)
        if (holds(&news, *path))
            return refuse(separation, error, *path,
                          "and the old side no program of its own (if that is only a tool, put "
                          "it on PATH)");
    return true;
}

bool separation_confine(struct separation *separation, struct side *old, bool traced,
                        struct error *error)
{
    old->parent->environment = old->environment;
    redirect(separation, old);
    begin(separation, old, traced ? "old" : NULL, separation->roots.old, separation->roots.new);
    clock_gettime(CLOCK_REALTIME, &separation->split_at);
    if (!file_make_folders(separation->folder, error) ||
        !write_sitecustomize(old->parent->arena, separation, error))
        return false;
    if (traced)
        watch_installed(old->parent->arena, separation);
    return true;
}

const char *separation_find_foreign(struct separation *separation, const struct side *old)
{
    struct arena *arena = old->parent->arena;
    struct strings paths = read_trace(arena, separation, old, "old.*", all_files);
    struct strings read = os_end_watch(arena, &separation->watch);
    array_append(arena, &paths, &read);
    struct strings installed = origin_list_installed(arena, separation->roots.new);
    array_each (path, &paths) {
        bool is_copy = origin_is_installed_copy(arena, *path, old->cell, separation->roots.old) ||
                       origin_is_own_library(arena, *path, separation->roots.old) ||
                       text_index(*path, installed.items) >= 0;
        if (origin_is_checkout(arena, *path, separation->roots.new) ||
            (is_copy && !path_is_within(*path, separation->roots.old) &&
             !origin_is_since(*path, separation->split_at)))
            return *path;
    }
    return NULL;
}
