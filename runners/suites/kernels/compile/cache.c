#include "runners/suites/kernels/compile/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"

enum { LARGEST_FILE = 1 << 30 };

const char *cache_key(struct arena *arena, struct hash hash, const struct includes *includes)
{
    hash_add_text(&hash, GRIDCI_VERSION ", entries with inputs");
    array_each (file, &includes->files) {
        hash_add_text(&hash, file->path);
        hash_add(&hash, &file->length, sizeof file->length);
        hash_add(&hash, file->text, file->length);
    }
    return hash_finish_hex(&hash, arena);
}

/* An entry starts with this checksum. It covers the key, so a renamed entry fails too. */
static void make_checksum(const char *key, const char *bytes, size_t length,
                          unsigned char checksum[HASH_SIZE])
{
    struct hash hash = hash_start();
    hash_add_text(&hash, key);
    hash_add(&hash, bytes, length);
    hash_finish(&hash, checksum);
}

/* A file with the same stamp need not be read. One that is missing has the stamp of zeros. */
static const char *stamp_of(struct arena *arena, const char *path, struct timespec *changed)
{
    struct stat status = {0};
    stat(path, &status);
    *changed = status.st_ctim;
    return arena_format(arena, "%jd %ju %jd.%ld", (intmax_t)status.st_size,
                        (uintmax_t)status.st_ino, (intmax_t)changed->tv_sec, changed->tv_nsec);
}

static const char *digest_of(struct arena *arena, const char *path)
{
    struct hash hash = hash_start();
    struct error ignored;
    return hash_add_file(&hash, path, &ignored) ? hash_finish_hex(&hash, arena) : "absent";
}

static void add_field(struct buffer *entry, const char *text)
{
    buffer_add(entry, text, strlen(text) + 1);
}

static const char *take_field(const char **place)
{
    const char *field = *place;
    *place += strlen(field) + 1;
    return field;
}

/* After the checksum: compiler, note, (path, stamp, digest) for each input, "", the bytes. */
bool cache_fetch(const char *folder, const char *key, struct compiled *compiled)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(entry);
    struct error ignored;
    unsigned char checksum[HASH_SIZE];
    const char *path = path_join(&scratch, folder, key);
    if (!file_read(path, LARGEST_FILE, &entry, &ignored) || entry.length < HASH_SIZE)
        return false;
    const char *place = entry.bytes + HASH_SIZE;
    make_checksum(key, place, entry.length - HASH_SIZE, checksum);
    if (memcmp(checksum, entry.bytes, HASH_SIZE) != 0)
        return false;

    const char *compiler = take_field(&place);
    const char *note = take_field(&place);
    for (const char *input; *(input = take_field(&place));) {
        struct timespec changed;
        bool is_untouched = text_equal(take_field(&place), stamp_of(&scratch, input, &changed));
        const char *digest = take_field(&place);
        if (!is_untouched && !text_equal(digest, digest_of(&scratch, input)))
            return false;
    }
    utimensat(AT_FDCWD, path, NULL, 0);
    compiled->compiler = arena_string(compiled->arena, compiler);
    compiled->note = *note ? arena_string(compiled->arena, note) : NULL;
    buffer_add(&compiled->bytes, place, (size_t)(entry.bytes + entry.length - place));
    return true;
}

static bool add_input(struct buffer *entry, const char *path, struct timespec started)
{
    SCOPED_ARENA(scratch);
    struct timespec changed;
    const char *digest = digest_of(&scratch, path);
    add_field(entry, path);
    add_field(entry, stamp_of(&scratch, path, &changed));
    add_field(entry, digest);
    return changed.tv_sec != started.tv_sec ? changed.tv_sec < started.tv_sec
                                            : changed.tv_nsec < started.tv_nsec;
}

void cache_store(const char *folder, const char *key, const struct compiled *compiled,
                 struct timespec started)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(entry);
    unsigned char checksum[HASH_SIZE] = {0};
    buffer_add(&entry, checksum, sizeof checksum);
    add_field(&entry, compiled->compiler);
    add_field(&entry, compiled->note ? compiled->note : "");
    array_each (input, &compiled->inputs)
        if (!add_input(&entry, *input, started))
            return;
    add_field(&entry, "");
    buffer_add(&entry, buffer_text(&compiled->bytes), compiled->bytes.length);
    make_checksum(key, entry.bytes + HASH_SIZE, entry.length - HASH_SIZE,
                  (unsigned char *)entry.bytes);

    struct error ignored;
    if (file_make_folders(folder, &ignored))
        file_write(path_join(&scratch, folder, key), entry.bytes, entry.length, &ignored);
}

struct stored {
    const char *name;
    double size;
    time_t used;
};

static int latest_first(const void *a, const void *b)
{
    time_t of_a = ((const struct stored *)a)->used;
    time_t of_b = ((const struct stored *)b)->used;
    return (of_a < of_b) - (of_a > of_b);
}

/* An entry, or a temporary file that a killed run left. The folder may hold other things. */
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
    struct ARRAY_OF(struct stored) entries = {0};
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
