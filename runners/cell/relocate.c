#include "runners/cell/relocate.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"

#define LINK_FOLDER "/tmp/"
#define ELF_MAGIC "\177ELF"

enum { LONGEST_LINK_NAME = 16, MOST_LINK_NAMES = 100, SAMPLE_SIZE = 4096 };

struct move {
    const char *from, *to;
    const char *alias; /* of `to`, and as long as `from` */
    size_t length;
};

/* "" if it is no link. */
static const char *link_target(struct arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return arena_copy(arena, target, (size_t)MAX(length, 0));
}

/* The link is named after its target, so that a machine gets one link and not one for each job. */
static const char *make_link(struct arena *arena, const char *target, size_t room,
                             struct error *error)
{
    int name_length = MIN((int)room - (int)strlen(LINK_FOLDER), LONGEST_LINK_NAME);
    errno = ENAMETOOLONG;
    for (int salt = 0; salt < MOST_LINK_NAMES && name_length > 0; salt++) {
        struct hash hash = hash_start();
        struct stat status;
        hash_add_text(&hash, arena_format(arena, "%d %s", salt, target));
        const char *link =
            arena_format(arena, LINK_FOLDER "%.*s", name_length, hash_finish_hex(&hash, arena));
        if (symlink(target, link) != 0 && errno != EEXIST)
            break;
        if (lstat(link, &status) == 0 && status.st_uid == geteuid() &&
            text_equal(link_target(arena, link), target))
            return link;
    }
    error_system(error, "cannot make a link of %zu characters to %s in " LINK_FOLDER, room, target);
    return NULL;
}

static bool is_in_name(char byte)
{
    return isalnum((unsigned char)byte) || !isascii(byte) || (byte && strchr("_-.+", byte));
}

/*
 * Whether a match starts a path, alone or after an option such as -I, and ends with a whole name.
 */
static bool is_whole(const char *bytes, size_t size, size_t start, size_t length)
{
    size_t word = start;
    while (word && is_in_name(bytes[word - 1]))
        word--;
    return (word == start || !word || bytes[word - 1] != '/') &&
           (start + length == size || !is_in_name(bytes[start + length]));
}

/* Only text and ELF files: other kinds, such as archives, may have a checksum. */
static bool may_change(const char *bytes, size_t size)
{
    return !memchr(bytes, '\0', MIN(size, SAMPLE_SIZE)) ||
           (size > strlen(ELF_MAGIC) && memcmp(bytes, ELF_MAGIC, strlen(ELF_MAGIC)) == 0);
}

static void replace_all(const struct move *move, char *bytes, size_t size)
{
    for (char *found = bytes;
         (found = memmem(found, size - (size_t)(found - bytes), move->from, move->length));
         found += move->length)
        if (is_whole(bytes, size, (size_t)(found - bytes), move->length))
            memcpy(found, move->alias, move->length);
}

/* Preserves the mode and the times, by which make and CMake tell what is out of date. */
static bool change_file(const struct move *move, const char *path, const struct stat *status,
                        struct error *error)
{
    size_t size = (size_t)status->st_size;
    chmod(path, status->st_mode | S_IRUSR | S_IWUSR);
    SCOPED_DESCRIPTOR(file) = open(path, O_RDWR | O_CLOEXEC);
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED)
        return error_system(error, "cannot change %s", path);
    if (may_change(bytes, size))
        replace_all(move, bytes, size);
    munmap(bytes, size);
    fchmod(file, status->st_mode);
    futimens(file, (struct timespec[]){{status->st_atime}, {status->st_mtime}});
    return true;
}

static bool change_link(const struct move *move, const char *path, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *target = link_target(&scratch, path);
    if (!text_starts_with(target, move->from) || !strchr("/", target[move->length]))
        return true;
    return (unlink(path) == 0 &&
            symlink(arena_format(&scratch, "%s%s", move->to, target + move->length), path) == 0) ||
           error_system(error, "cannot change the link %s", path);
}

static bool change_tree(const struct move *move, const char *path, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};
    struct stat status;
    if (lstat(path, &status) != 0)
        return error_system(error, "cannot read %s", path);
    if (S_ISLNK(status.st_mode))
        return change_link(move, path, error);
    if (S_ISREG(status.st_mode))
        return !status.st_size || change_file(move, path, &status, error);
    glob_paths(&scratch, path, "*", true, &names);
    array_each (name, &names)
        if (!change_tree(move, path_join(&scratch, path, *name), error))
            return false;
    return true;
}

bool relocate(const struct strings *paths, const char *from, const char *to, struct error *error)
{
    SCOPED_ARENA(scratch);
    size_t length = strlen(from);
    const char *shorter = strlen(to) <= length ? to : make_link(&scratch, to, length, error);
    if (!shorter)
        return false;
    char *alias = memset(arena_allocate(&scratch, length + 1), '/', length);
    memcpy(alias, shorter, strlen(shorter)); /* NOLINT(bugprone-not-null-terminated-result) */
    array_each (path, paths)
        if (!change_tree(&(struct move){from, to, alias, length}, *path, error))
            return false;
    return true;
}
