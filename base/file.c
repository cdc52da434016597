#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/os.h"
#include "base/path.h"
#include "base/text.h"

void descriptor_close(int *descriptor)
{
    int cause = errno;
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    errno = cause;
}

bool descriptor_write(int descriptor, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool descriptor_pipe(int ends[2], struct error *error)
{
    return os_pipe(ends) || error_system(error, "cannot make a pipe");
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool file_read(const char *path, size_t limit, struct buffer *contents, struct error *error)
{
    SCOPED_DESCRIPTOR(file) = open(path, O_RDONLY | O_CLOEXEC);
    char chunk[1 << 16];
    size_t total = 0;
    ssize_t length = -1;
    while (file >= 0 && (length = read(file, chunk, sizeof chunk)) > 0) {
        total += (size_t)length;
        if (total > limit)
            return error_set(error, STATUS_USAGE, "%s: larger than the limit of %zu KiB", path,
                             limit >> 10);
        buffer_add(contents, chunk, (size_t)length);
    }
    return length == 0 || error_system(error, "cannot read %s", path);
}

bool tempfile_open(struct tempfile *tempfile, const char *path, struct error *error)
{
    *tempfile = (struct tempfile){.path = path};
    /* The random part keeps apart writers in containers, whose process ids may be equal. */
    if (asprintf(&tempfile->temporary, "%s.%016llx.tmp", path, (unsigned long long)os_random()) < 0)
        out_of_memory();
    tempfile->stream = fopen(tempfile->temporary, "wxe");
    if (tempfile->stream)
        return true;
    error_system(error, "cannot write %s", path);
    free(tempfile->temporary);
    return false;
}

bool tempfile_commit(struct tempfile *tempfile, struct error *error)
{
    bool written = !ferror(tempfile->stream);
    written = fclose(tempfile->stream) == 0 && written &&
              rename(tempfile->temporary, tempfile->path) == 0;
    if (!written) {
        error_system(error, "cannot write %s", tempfile->path);
        unlink(tempfile->temporary);
    }
    free(tempfile->temporary);
    return written;
}

bool file_write(const char *path, const void *bytes, size_t length, struct error *error)
{
    struct tempfile tempfile;
    if (!tempfile_open(&tempfile, path, error))
        return false;
    if (length)
        fwrite(bytes, 1, length, tempfile.stream);
    return tempfile_commit(&tempfile, error);
}

bool file_make_folders(const char *path, struct error *error)
{
    if (file_is_folder(path))
        return true;
    SCOPED_ARENA(scratch);
    const char *parent = path_folder(&scratch, path);
    if (!text_equal(parent, path) && !file_make_folders(parent, error))
        return false;
    return mkdir(path, 0777) == 0 || (errno == EEXIST && file_is_folder(path)) ||
           error_system(error, "cannot make the folder %s", path);
}

static bool remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == ENOENT)
        return true;
    if (errno == ENOTDIR)
        return unlinkat(parent, name, 0) == 0;

    /* Tests leave read-only folders behind, as Go's module cache is. */
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode) ||
        (fchmodat(parent, name, S_IRWXU, 0) != 0 && errno != EPERM)) /* another's may be open */
        return false;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *entries = folder < 0 ? NULL : fdopendir(folder);
    if (!entries) {
        descriptor_close(&folder);
        return false;
    }
    for (struct dirent *entry; (entry = readdir(entries));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            remove_at(folder, entry->d_name);
    closedir(entries);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool file_remove_tree(const char *path)
{
    return remove_at(AT_FDCWD, path);
}

int file_lock_folder(const char *path)
{
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) < 0)
        descriptor_close(&lock);
    return lock;
}
