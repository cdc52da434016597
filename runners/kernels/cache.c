#include "runners/kernels/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"

enum { LARGEST_FILE = 1 << 30 };

struct scan {
    struct arena arena;
    struct hash *hash;
    struct strings include;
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
    array_each (other, &scan->include)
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

/* The host's compilers also look in the folders that these variables name. */
static void add_folders_of_environment(struct scan *scan)
{
    static const char *const names[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *list = getenv(names[i]);
        struct strings folders = text_split(&scan->arena, list ? list : "", ":");
        array_each (folder, &folders)
            array_push(&scan->arena, &scan->include, *folder);
    }
}

const char *cache_key(struct arena *arena, struct hash hash, const char *path,
                      const struct strings *include, struct error *error)
{
    struct scan scan = {.hash = &hash};
    hash_add_text(&hash, GRIDCI_VERSION);
    array_each (folder, include) {
        hash_add_text(&hash, *folder);
        array_push(&scan.arena, &scan.include, *folder);
    }
    add_folders_of_environment(&scan);
    add_file(&scan, path);
    bool read = scan.files.count || error_set(error, STATUS_FAILED, "%s does not exist", path);
    for (size_t i = 0; read && i < scan.files.count; i++)
        read = scan_file(&scan, scan.files.items[i], error);
    arena_release(&scan.arena);
    return read ? hash_finish_hex(&hash, arena) : NULL;
}

/* An entry starts with this. With the key in it, not even another entry's bytes will pass. */
static void make_seal(const char *key, const char *bytes, size_t length,
                      unsigned char seal[HASH_SIZE])
{
    struct hash hash = hash_start();
    hash_add_text(&hash, key);
    hash_add(&hash, bytes, length);
    hash_finish(&hash, seal);
}

bool cache_fetch(const char *folder, const char *key, struct buffer *contents)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(entry);
    struct error ignored;
    unsigned char seal[HASH_SIZE];
    const char *path = path_join(&scratch, folder, key);
    if (!file_read(path, LARGEST_FILE, &entry, &ignored) || entry.length < HASH_SIZE)
        return false;
    make_seal(key, entry.bytes + HASH_SIZE, entry.length - HASH_SIZE, seal);
    if (memcmp(seal, entry.bytes, HASH_SIZE) != 0)
        return false;
    utimensat(AT_FDCWD, path, NULL, 0);
    buffer_add(contents, entry.bytes + HASH_SIZE, entry.length - HASH_SIZE);
    return true;
}

bool cache_store(const char *folder, const char *key, const struct buffer *contents,
                 struct error *error)
{
    SCOPED_ARENA(scratch);
    struct draft draft;
    unsigned char seal[HASH_SIZE];
    make_seal(key, buffer_text(contents), contents->length, seal);
    if (!file_make_folders(folder, error) ||
        !draft_open(&draft, path_join(&scratch, folder, key), error))
        return false;
    fwrite(seal, 1, sizeof seal, draft.stream);
    fwrite(buffer_text(contents), 1, contents->length, draft.stream);
    return draft_commit(&draft, error);
}

struct entry {
    const char *name;
    double size;
    time_t used;
};

static int latest_first(const void *a, const void *b)
{
    time_t of_a = ((const struct entry *)a)->used;
    time_t of_b = ((const struct entry *)b)->used;
    return (of_a < of_b) - (of_a > of_b);
}

/* An entry, or the draft of one that a killed run has left. The folder may hold other things. */
static bool is_ours(const char *name)
{
    size_t digits = strspn(name, "0123456789abcdef");
    return digits == 2 * HASH_SIZE && (!name[digits] || text_ends_with(name, ".tmp"));
}

void cache_trim(const char *folder, double size)
{
    SCOPED_ARENA(scratch);
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    struct ARRAY_OF(struct entry) entries = {0};
    struct stat status;
    for (struct dirent *file; (file = readdir(listing));)
        if (is_ours(file->d_name) && fstatat(dirfd(listing), file->d_name, &status, 0) == 0)
            array_push(
                &scratch, &entries,
                {arena_string(&scratch, file->d_name), (double)status.st_size, status.st_mtime});
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, latest_first);
    array_each (entry, &entries)
        if ((size -= entry->size) < 0)
            unlinkat(dirfd(listing), entry->name, 0);
    closedir(listing);
}
