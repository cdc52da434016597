/* macOS. It has no way to adopt orphans, so a process that detaches itself can outlive a run. */
#include "base/os.h"

#include <fcntl.h>
#include <limits.h>
#include <mach-o/dyld.h>
#include <stdlib.h>
#include <sys/sysctl.h>
#include <unistd.h>

const char *os_name(void)
{
    return "macOS";
}

const char *os_program(void)
{
    static char path[PATH_MAX], started_as[PATH_MAX];
    uint32_t size = sizeof started_as;
    if (*path || (_NSGetExecutablePath(started_as, &size) == 0 && realpath(started_as, path)))
        return path;
    return started_as;
}

int os_processor_count(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (int)count : 1;
}

const char *os_processor_name(struct arena *arena)
{
    char name[256];
    size_t size = sizeof name;
    return sysctlbyname("machdep.cpu.brand_string", name, &size, NULL, 0) == 0
               ? arena_string(arena, name)
               : "CPU";
}

uint64_t os_memory_size(void)
{
    uint64_t bytes = 0;
    sysctlbyname("hw.memsize", &bytes, &(size_t){sizeof bytes}, NULL, 0);
    return bytes;
}

bool os_memory_available(uint64_t *size)
{
    unsigned percent = 0;
    if (sysctlbyname("kern.memorystatus_level", &percent, &(size_t){sizeof percent}, NULL, 0) != 0)
        return false;
    *size = os_memory_size() / 100 * percent;
    return true;
}

bool os_kernel_log(struct arena *arena, double seconds, struct strings *lines)
{
    (void)arena;
    (void)seconds;
    *lines = (struct strings){0};
    return false;
}

uint64_t os_random(void)
{
    uint64_t bits;
    arc4random_buf(&bits, sizeof bits);
    return bits;
}

/* The supervisor has one thread, so no child starts between the calls. */
bool os_pipe(int ends[2])
{
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

struct os_watch os_watch_files(struct arena *arena, const struct strings *paths)
{
    (void)arena;
    (void)paths;
    return (struct os_watch){0};
}

struct strings os_end_watch(struct arena *arena, struct os_watch *watch)
{
    (void)arena;
    (void)watch;
    return (struct strings){0};
}

void os_adopt_orphans(void)
{
}

void os_continue_when_orphaned(void)
{
}

void os_die_with_parent(void)
{
}

enum os_variable os_find_variable(pid_t process, const char *entry)
{
    (void)process;
    (void)entry;
    return OS_VARIABLE_ABSENT;
}

struct os_processes os_list_processes(struct arena *arena)
{
    struct os_processes processes = {0};
    int all[] = {CTL_KERN, KERN_PROC, KERN_PROC_ALL};
    size_t size = 0;
    if (sysctl(all, COUNT_OF(all), NULL, &size, NULL, 0) != 0)
        return processes;
    SCOPED_ARENA(scratch);
    size *= 2; /* more may start meanwhile */
    struct kinfo_proc *records = arena_allocate(&scratch, size);
    if (sysctl(all, COUNT_OF(all), records, &size, NULL, 0) != 0)
        return processes;

    for (struct kinfo_proc *record = records; record < records + size / sizeof *record; record++) {
        struct os_process process = {
            .id = record->kp_proc.p_pid,
            .parent = record->kp_eproc.e_ppid,
            .group = record->kp_eproc.e_pgid,
            .ended = record->kp_proc.p_stat == SZOMB,
            .name = arena_string(arena, record->kp_proc.p_comm),
        };
        array_push(arena, &processes, process);
    }
    return processes;
}
