#include "runners/compare/installed.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/compare/origin.h"

/*
 * A watch cannot tell who reads a file, and an editor or another cell may read the checkout.
 * find_package reads the CMake files of copies that it then leaves unused.
 */
void installed_add_from_cmake(struct arena *arena, const char *root, struct strings *paths)
{
    struct strings all = origin_list_installed(arena, root);
    array_each (path, &all)
        if (!path_is_within(*path, root) && !text_ends_with(*path, ".cmake"))
            array_push(arena, paths, *path);
}

static const char *digest_of(struct arena *arena, const char *path)
{
    struct hash hash = hash_start();
    hash_add_file(&hash, path, &(struct error){0});
    return hash_finish_hex(&hash, arena);
}

struct installed_programs installed_on_path(struct arena *arena,
                                            const struct environment *environment,
                                            struct timespec since, const char *root)
{
    SCOPED_ARENA(scratch);
    struct installed_programs programs = {0};
    struct strings folders = text_split(&scratch, environment_get(environment, "PATH") ?: "", ":");
    array_each (entry, &folders) {
        const char *folder = path_resolve(&scratch, path_join(&scratch, root, *entry));
        struct strings names = {0};
        if (!path_is_within(folder, root))
            glob_paths(&scratch, folder, "*", false, &names);
        array_each (name, &names) {
            const char *path = path_join(&scratch, folder, *name);
            if (file_is_program(path) && (origin_is_since(path, since) ||
                                          path_is_within(path_resolve(&scratch, path), root)))
                array_push(arena, &programs, {arena_string(arena, path), digest_of(arena, path)});
        }
    }
    return programs;
}

void installed_add_replaced(struct arena *arena, const struct installed_programs *programs,
                            struct strings *paths)
{
    array_each (program, programs)
        if (!text_equal(program->digest, digest_of(arena, program->path)))
            array_push(arena, paths, program->path);
}
