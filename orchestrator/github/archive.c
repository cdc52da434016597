#include "orchestrator/github/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <zip.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/lazy/lazy.h"

enum { DEPTH_LIMIT = 100 };

PRINTF_LIKE(2) static bool invalid(struct error *error, const char *format, ...)
{
    SCOPED_BUFFER(message);
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&message, format, arguments);
    va_end(arguments);
    error_set(error, STATUS_MACHINE, "%s", buffer_text(&message));
    error->cause = ARCHIVE_INVALID;
    return false;
}

/* For a file or folder that could not be made: names can clash, or be none that a file may have. */
static bool cannot_make(const char *name, struct error *error)
{
    if (errno == EEXIST || errno == ENOTDIR || errno == EISDIR || errno == ENAMETOOLONG ||
        errno == EILSEQ)
        return invalid(error, "'%.200s': %s", name, strerror(errno));
    return error_system(error, "cannot write '%.200s'", name);
}

bool archive_is_zip(const char *path)
{
    char magic[4];
    SCOPED_DESCRIPTOR(file) = open(path, O_RDONLY | O_CLOEXEC);
    return file >= 0 && read(file, magic, sizeof magic) == sizeof magic &&
           (!memcmp(magic, "PK\3\4", sizeof magic) || !memcmp(magic, "PK\5\6", sizeof magic));
}

static bool check_name(const char *name, struct error *error)
{
    SCOPED_ARENA(arena);
    struct strings parts = text_split(&arena, name, "/\\");
    if (*name == '/' || !parts.count || text_index("..", parts.items) >= 0)
        return invalid(error, "'%.200s' lies outside its folder", name);
    return parts.count <= DEPTH_LIMIT ||
           invalid(error, "'%.200s' lies more than %d folders deep", name, DEPTH_LIMIT);
}

/* Nothing is written until every name and size has been found acceptable. */
static bool check_entries(zip_t *zip, zip_uint64_t count, struct error *error)
{
    if (count > ARCHIVE_ENTRY_LIMIT)
        return invalid(error, "it has more than %d files", ARCHIVE_ENTRY_LIMIT);
    zip_uint64_t room = ARCHIVE_SIZE_LIMIT;
    for (zip_uint64_t index = 0; index < count; index++) {
        zip_stat_t entry;
        if (LAZY(zip_stat_index)(zip, index, 0, &entry) < 0)
            return invalid(error, "%s", LAZY(zip_strerror)(zip));
        if (!check_name(entry.name, error))
            return false;
        if (entry.size > room)
            return invalid(error, "it unpacks to more than %d MiB", ARCHIVE_SIZE_LIMIT >> 20);
        room -= entry.size;
    }
    return true;
}

static bool copy_out(zip_file_t *source, const zip_stat_t *entry, const char *path,
                     struct error *error)
{
    SCOPED_DESCRIPTOR(file) = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return cannot_make(entry->name, error);
    char chunk[1 << 16];
    zip_uint64_t room = entry->size;
    for (zip_int64_t length; (length = LAZY(zip_fread)(source, chunk, sizeof chunk));
         room -= length) {
        if (length < 0 || (zip_uint64_t)length > room)
            return invalid(error, "'%.200s': %s", entry->name,
                           length < 0 ? LAZY(zip_file_strerror)(source) : "larger than it claims");
        if (!descriptor_write(file, chunk, (size_t)length))
            return error_system(error, "cannot write '%.200s'", entry->name);
    }
    return true;
}

static bool unpack_entry(zip_t *zip, zip_uint64_t index, const char *folder, struct error *error)
{
    SCOPED_ARENA(arena);
    zip_stat_t entry;
    if (LAZY(zip_stat_index)(zip, index, 0, &entry) < 0)
        return invalid(error, "%s", LAZY(zip_strerror)(zip));
    const char *path = path_join(&arena, folder, entry.name);
    bool is_folder = text_ends_with(entry.name, "/");
    if (!file_make_folders(is_folder ? path : path_folder(&arena, path), error))
        return cannot_make(entry.name, error);
    if (is_folder)
        return true;
    zip_file_t *source = LAZY(zip_fopen_index)(zip, index, 0);
    if (!source)
        return invalid(error, "'%.200s': %s", entry.name, LAZY(zip_strerror)(zip));
    bool copied = copy_out(source, &entry, path, error);
    LAZY(zip_fclose)(source);
    return copied;
}

bool archive_unpack(const char *path, const char *folder, struct error *error)
{
    zip_t *zip = LAZY(zip_open)(path, ZIP_RDONLY, NULL);
    if (!zip)
        return invalid(error, "it is a damaged zip file");
    zip_uint64_t count = (zip_uint64_t)LAZY(zip_get_num_entries)(zip, 0);
    bool unpacked = check_entries(zip, count, error) && file_make_folders(folder, error);
    for (zip_uint64_t index = 0; unpacked && index < count; index++)
        unpacked = unpack_entry(zip, index, folder, error);
    LAZY(zip_discard)(zip);
    return unpacked;
}
