#include "runners/kernels/cache.h"

#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"

enum { LARGEST_FILE = 1 << 30 };

struct scan {
    struct arena arena;
    struct hash *hash;
    const struct strings *include;
    struct strings files; /* found so far, by their real paths */
};

static void add_file(struct scan *scan, const char *path)
{
    char real[PATH_MAX];
    if (realpath(path, real) && !file_is_folder(real) && text_index(real, scan->files.items) < 0)
        array_push(&scan->arena, &scan->files, arena_string(&scan->arena, real));
}

/* `directive` is what follows a "#". Every place where the header exists counts, not the first. */
static void follow(struct scan *scan, const char *folder, const char *directive)
{
    directive += strspn(directive, " \t");
    if (!text_starts_with(directive, "include"))
        return;
    directive += strlen("include");
    const char *start = directive + strspn(directive, " \t");
    if (*start != '"' && *start != '<') {
        uint64_t unique = os_random();
        hash_add(scan->hash, &unique, sizeof unique);
        return;
    }
    const char *name = arena_copy(&scan->arena, start + 1, strcspn(start + 1, "\">\n"));
    add_file(scan, path_join(&scan->arena, folder, name));
    array_each (other, scan->include)
        add_file(scan, path_join(&scan->arena, *other, name));
}

static bool scan_file(struct scan *scan, const char *path, struct error *error)
{
    SCOPED_BUFFER(text);
    if (!file_read(path, LARGEST_FILE, &text, error))
        return false;
    hash_add_text(scan->hash, path);
    hash_add(scan->hash, &text.length, sizeof text.length);
    hash_add(scan->hash, text.bytes, text.length);

    const char *folder = path_folder(&scan->arena, path);
    for (const char *line = buffer_text(&text); *line; line += strcspn(line, "\n")) {
        line += strspn(line, " \t\r\n\xEF\xBB\xBF");
        if (*line == '#')
            follow(scan, folder, line + 1);
    }
    return true;
}

bool cache_hash_source(struct hash *hash, const char *path, const struct strings *include,
                       struct error *error)
{
    struct scan scan = {.hash = hash, .include = include};
    add_file(&scan, path);
    bool read = scan.files.count || error_set(error, STATUS_FAILED, "%s does not exist", path);
    for (size_t i = 0; read && i < scan.files.count; i++)
        read = scan_file(&scan, scan.files.items[i], error);
    arena_release(&scan.arena);
    return read;
}

const char *cache_path(struct arena *arena, const char *folder, struct hash *hash)
{
    return path_join(arena, folder, hash_finish_hex(hash, arena));
}

bool cache_store(const char *built, const char *path, struct error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(bytes);
    return file_read(built, LARGEST_FILE, &bytes, error) &&
           file_make_folders(path_folder(&scratch, path), error) &&
           file_write(path, bytes.bytes, bytes.length, error);
}
