#include "orchestrator/agent/state/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"

bool lock_take(const char *path, enum lock_mode mode, struct error *error)
{
    bool exclusive = mode == LOCK_EXCLUSIVE;
    int file = open(path, O_CREAT | (exclusive ? O_RDWR | O_CLOEXEC : O_RDONLY), S_IRUSR | S_IWUSR);
    if (file < 0)
        return error_system(error, "cannot open %s", path);
    if (fcntl(file, F_SETLK, &(struct flock){.l_type = exclusive ? F_WRLCK : F_RDLCK}) == 0)
        return true;
    bool held = errno == EAGAIN || errno == EACCES;
    error_system(error, "cannot lock %s", path);
    error->cause = held ? EAGAIN : 0;
    close(file);
    return false;
}

pid_t lock_holder(const char *path)
{
    SCOPED_DESCRIPTOR(file) = open(path, O_RDONLY | O_CLOEXEC);
    struct flock lock = {.l_type = F_WRLCK};
    if (file < 0 || fcntl(file, F_GETLK, &lock) != 0)
        return errno == ENOENT ? 0 : -1;
    if (lock.l_type == F_UNLCK)
        return 0;
    return lock.l_pid > 0 ? lock.l_pid : -1; /* a holder in another container has no id here */
}
