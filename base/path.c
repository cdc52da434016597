#include "base/path.h"

#include <limits.h>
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

const char *path_absolute(struct arena *arena, const char *path)
{
    char current[PATH_MAX];
    if (*path == '/' || !getcwd(current, sizeof current))
        return path;
    return path_join(arena, arena_string(arena, current), path);
}

const char *path_for_people(const char *path)
{
    char current[PATH_MAX];
    if (!getcwd(current, sizeof current) || !text_starts_with(path, current))
        return path;
    const char *rest = path + strlen(current);
    return rest[0] == '/' && rest[1] ? rest + 1 : path;
}
