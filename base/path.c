#include "base/path.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

const char *path_join(struct arena *arena, const char *folder, const char *path)
{
    if (*path == '/' || text_equal(folder, "."))
        return path;
    if (text_equal(path, "."))
        return folder;
    return arena_format(arena, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", path);
}

const char *path_folder(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_copy(arena, path, (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_absolute(struct arena *arena, const char *path)
{
    char current[PATH_MAX];
    if (*path == '/' || !getcwd(current, sizeof current))
        return path;
    return path_join(arena, arena_string(arena, current), path);
}

const char *path_between(struct arena *arena, const char *from, const char *to)
{
    char real_from[PATH_MAX], real_to[PATH_MAX];
    if (!realpath(from, real_from) || !realpath(to, real_to))
        return to;
    struct strings up = text_split(arena, real_from, "/"), down = text_split(arena, real_to, "/");
    size_t shared = 0;
    while (shared < up.count && shared < down.count &&
           text_equal(up.items[shared], down.items[shared]))
        shared++;
    struct strings way = {0};
    for (size_t i = shared; i < up.count; i++)
        array_push(arena, &way, "..");
    for (size_t i = shared; i < down.count; i++)
        array_push(arena, &way, down.items[i]);
    return way.count ? text_join(arena, &way, "/") : ".";
}

bool path_is_within(const char *path, const char *folder)
{
    return text_starts_with(path, folder) && strchr("/", path[strlen(folder)]);
}

const char *path_resolve(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_string(arena, resolved) : path;
}

const char *path_find_above(struct arena *arena, const char *folder, const char *name)
{
    while (access(path_join(arena, folder, name), F_OK) != 0) {
        if (strlen(folder) == 1)
            return NULL;
        folder = path_folder(arena, folder);
    }
    return folder;
}

const char *path_to_display(const char *path)
{
    char current[PATH_MAX];
    if (!getcwd(current, sizeof current) || !text_starts_with(path, current))
        return path;
    const char *rest = path + strlen(current);
    return rest[0] == '/' && rest[1] ? rest + 1 : path;
}
