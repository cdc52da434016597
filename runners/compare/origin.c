#include "runners/compare/origin.h"

#include <ctype.h>
#include <regex.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"

enum { SHORTEST_DIGEST = 24, LARGEST_CMAKE_FILE = 16 << 20 };

/* Whether it is in an environment of venv or conda that lies below `root`. */
static bool is_in_environment(struct arena *arena, const char *path, const char *root)
{
    return strlen(path_find_above(arena, path, "pyvenv.cfg") ?: "") > strlen(root) ||
           strlen(path_find_above(arena, path, "conda-meta") ?: "") > strlen(root);
}

bool origin_is_checkout(struct arena *arena, const char *path, const char *root)
{
    return path_is_within(path, root) && !is_in_environment(arena, path, root) &&
           !text_equal(path, path_resolve(arena, os_program()));
}

/* The source folder of the CMake build that holds `path`, or NULL. */
static const char *cmake_source_of(struct arena *arena, const char *path)
{
    static const char key[] = "\nCMAKE_HOME_DIRECTORY:INTERNAL=";
    const char *folder = path_find_above(arena, path, "CMakeCache.txt");
    if (!folder || is_in_environment(arena, path, folder))
        return NULL;
    SCOPED_BUFFER(cache);
    file_read(path_join(arena, folder, "CMakeCache.txt"), LARGEST_CMAKE_FILE, &cache,
              &(struct error){0});
    const char *source = strstr(buffer_text(&cache), key);
    if (!source)
        return NULL;
    source += strlen(key);
    return path_resolve(arena, arena_copy(arena, source, strcspn(source, "\n")));
}

bool origin_is_cmake_build(struct arena *arena, const char *path, const char *root)
{
    const char *source = cmake_source_of(arena, path);
    return source && path_is_within(source, root);
}

/* One that lies within the project's own CMake tree, or has a repository of its own. */
static bool is_dependency(struct arena *arena, const char *source, const char *root)
{
    const char *outer = path_find_above(arena, path_folder(arena, source), "CMakeLists.txt");
    return !path_is_within(source, root) || strlen(outer ?: "") >= strlen(root) ||
           strlen(path_find_above(arena, source, ".git") ?: "") > strlen(root);
}

struct strings origin_list_installed(struct arena *arena, const char *root)
{
    struct strings manifests = {0}, paths = {0};
    glob_paths(arena, root, "**/install_manifest*.txt", false, &manifests);
    array_each (manifest, &manifests) {
        const char *path = path_join(arena, root, *manifest);
        const char *source = cmake_source_of(arena, path);
        if (source && is_dependency(arena, source, root))
            continue;
        SCOPED_BUFFER(text);
        file_read(path, LARGEST_CMAKE_FILE, &text, &(struct error){0});
        struct strings lines = text_split(arena, buffer_text(&text), "\n");
        array_each (line, &lines)
            array_push(arena, &paths, path_resolve(arena, *line));
    }
    return paths;
}

/* NULL if the checkout has no CMake project. */
static const char *cmake_project_name(struct arena *arena, const char *root)
{
    SCOPED_BUFFER(text);
    regex_t call;
    regmatch_t found[2];
    file_read(path_join(arena, root, "CMakeLists.txt"), LARGEST_CMAKE_FILE, &text,
              &(struct error){0});
    regcomp(&call, "^[ \t]*project[ \t]*\\([[:space:]\"]*([[:alnum:]_+-]+)",
            REG_EXTENDED | REG_ICASE | REG_NEWLINE);
    bool has_call = regexec(&call, buffer_text(&text), COUNT_OF(found), found, 0) == 0;
    regfree(&call);
    return has_call ? arena_copy(arena, text.bytes + found[1].rm_so,
                                 (size_t)(found[1].rm_eo - found[1].rm_so))
                    : NULL;
}

/* The compiler or Python may itself load the system's or the environment's copy, as of zstd. */
bool origin_is_own_library(struct arena *arena, const char *path, const char *root)
{
    if (!text_starts_with(path_name(path), "lib") || text_starts_with(path, "/usr/lib") ||
        text_starts_with(path, "/lib") || is_in_environment(arena, path, "/"))
        return false;
    const char *project = cmake_project_name(arena, root);
    const char *name = arena_format(arena, "lib%s.so", project ?: "");
    return project && strncasecmp(path_name(path), name, strlen(name)) == 0;
}

bool origin_is_tool(struct arena *arena, const char *path, const struct environment *environment)
{
    static const char *const system[] = {"/usr", "/bin", "/sbin", "/lib", "/opt", "/snap"};
    for (size_t i = 0; i < COUNT_OF(system); i++)
        if (path_is_within(path, system[i]))
            return true;
    const char *folder = path_folder(arena, path);
    const char *on_path = environment_find_program(arena, environment, "/", path_name(path));
    return (on_path && text_equal(path, path_resolve(arena, on_path))) ||
           (text_ends_with(folder, "/bin") && file_exists(path_join(arena, folder, "../lib"))) ||
           text_equal(folder, path_folder(arena, path_resolve(arena, os_program()))) ||
           strstr(path, "-packages/") || is_in_environment(arena, path, "/");
}

bool origin_has_digest(const char *path)
{
    size_t length = 0;
    for (; *path && length < SHORTEST_DIGEST; path++)
        length = isalnum((unsigned char)*path) ? length + 1 : 0;
    return length == SHORTEST_DIGEST;
}

bool origin_is_since(const char *path, struct timespec moment)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    return status.st_ctim.tv_sec != moment.tv_sec ? status.st_ctim.tv_sec > moment.tv_sec
                                                  : status.st_ctim.tv_nsec > moment.tv_nsec;
}

bool origin_is_installed_copy(struct arena *arena, const char *path, const struct cell *cell,
                              const char *root)
{
    static const char *const places[] = {".", "src", "python", "lib"};
    const char *packages = strstr(path, "-packages/");
    const char *below = packages ? packages + strlen("-packages/") : NULL;
    for (size_t i = 0; below && i < COUNT_OF(places); i++)
        if (file_exists(arena_format(arena, "%s/%s/%s", root, places[i], below)) ||
            file_exists(arena_format(arena, "%s/%s/%s", cell->folder, places[i], below)))
            return true;
    return false;
}
