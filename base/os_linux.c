#include "base/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

/* The start of a file under /proc or /sys; empty if it cannot be read. */
static const char *read_start(const char *path, char *text, size_t size)
{
    SCOPED_DESCRIPTOR(file) = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    return text;
}

const char *os_name(void)
{
    return "Linux";
}

const char *os_program(void)
{
    static char path[PATH_MAX];
    if (*path || realpath("/proc/self/exe", path))
        return path;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes this pointer as a number */
    const char *started_as = (const char *)getauxval(AT_EXECFN);
    return realpath(started_as, path) ? path : started_as;
}

int os_processor_count(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);

    char text[64];
    char *rest;
    long quota = strtol(read_start("/sys/fs/cgroup/cpu.max", text, sizeof text), &rest, 10);
    long period = strtol(rest, NULL, 10);
    if (quota > 0 && period > 0 && quota / period < count)
        count = (quota + period - 1) / period;
    return count > 0 ? (int)count : 1;
}

const char *os_processor_name(struct arena *arena)
{
    char text[4096];
    const char *line = strstr(read_start("/proc/cpuinfo", text, sizeof text), "model name");
    const char *name = line ? strstr(line, ": ") : NULL;
    return name ? arena_copy(arena, name + 2, strcspn(name + 2, "\n")) : "CPU";
}

uint64_t os_memory_size(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* The number after `label` in a file; `fallback` if there is none, as for a limit of "max". */
static uint64_t read_number(const char *path, const char *label, uint64_t fallback)
{
    char text[4096];
    const char *start = strstr(read_start(path, text, sizeof text), label);
    if (!start)
        return fallback;
    char *end;
    uint64_t number = strtoull(start + strlen(label), &end, 10);
    return end == start + strlen(label) ? fallback : number;
}

bool os_memory_available(uint64_t *size)
{
    *size = 1024 * read_number("/proc/meminfo", "MemAvailable:", 0);
    if (!*size)
        return false;
    /* What a container has cached of files is given back when it is needed. */
    uint64_t limit = read_number("/sys/fs/cgroup/memory.max", "", UINT64_MAX);
    uint64_t used = read_number("/sys/fs/cgroup/memory.stat", "anon ", 0);
    *size = MIN(*size, limit - MIN(used, limit));
    return true;
}

/* Each record is "priority,sequence,microseconds,flags;text". */
bool os_kernel_log(struct arena *arena, double seconds, struct strings *lines)
{
    *lines = (struct strings){0};
    SCOPED_DESCRIPTOR(log) = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    SCOPED_BUFFER(text);
    char chunk[8192];
    ssize_t length;
    while (log >= 0 &&
           ((length = read(log, chunk, sizeof chunk)) > 0 || (length && errno == EPIPE)))
        buffer_add(&text, chunk, (size_t)MAX(length, 0));

    struct strings records = text_split(arena, buffer_text(&text), "\n");
    array_each (record, &records) {
        const char *sequence = strchr(*record, ',');
        const char *time = sequence ? strchr(sequence + 1, ',') : NULL;
        const char *line = time ? strchr(time, ';') : NULL;
        if (line && clock_now() - strtod(time + 1, NULL) / 1e6 <= seconds)
            array_push(arena, lines, line + 1);
    }
    return records.count > 0;
}

uint64_t os_random(void)
{
    uint64_t bits;
    if (getrandom(&bits, sizeof bits, 0) == sizeof bits)
        return bits;
    return (uint64_t)(clock_now() * 1e9) ^ (uint64_t)getpid() << 40;
}

bool os_pipe(int ends[2])
{
    return pipe2(ends, O_CLOEXEC) == 0;
}

struct os_watch os_watch_files(struct arena *arena, const struct strings *paths)
{
    struct os_watch watch = {paths->count ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1};
    array_each (path, paths)
        if (inotify_add_watch(watch.descriptor, *path, IN_CLOSE_NOWRITE | IN_ONESHOT) >
            (int)watch.paths.count)
            array_push(arena, &watch.paths, *path);
    if (!watch.paths.count)
        descriptor_close(&watch.descriptor);
    return watch;
}

struct strings os_end_watch(struct arena *arena, struct os_watch *watch)
{
    struct strings paths = {0};
    if (!watch->paths.count)
        return paths;
    struct inotify_event event; /* one about a file has no name after it */
    while (read(watch->descriptor, &event, sizeof event) == sizeof event)
        if (event.mask & IN_CLOSE_NOWRITE && (size_t)event.wd <= watch->paths.count)
            array_push(arena, &paths, watch->paths.items[event.wd - 1]);
    close(watch->descriptor);
    *watch = (struct os_watch){0};
    return paths;
}

void os_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void os_continue_when_orphaned(void)
{
    prctl(PR_SET_PDEATHSIG, SIGCONT);
}

void os_die_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

enum os_variable os_find_variable(pid_t process, const char *entry)
{
    enum { LARGEST_ENVIRONMENT = 16 << 20 };
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(entries);
    struct error error;
    if (!file_read(arena_format(&scratch, "/proc/%d/environ", process), LARGEST_ENVIRONMENT,
                   &entries, &error))
        return OS_VARIABLE_ABSENT;
    if (!entries.length)
        return OS_NO_VARIABLES;
    return memmem(entries.bytes, entries.length, entry, strlen(entry) + 1) ? OS_VARIABLE_PRESENT
                                                                           : OS_VARIABLE_ABSENT;
}

/* The line is "id (name) state parent group ...", and the name may hold anything. */
static void add_process(struct arena *arena, struct os_processes *processes, pid_t id)
{
    char path[64];
    char text[256];
    snprintf(path, sizeof path, "/proc/%d/stat", id);
    const char *open = strchr(read_start(path, text, sizeof text), '(');
    const char *close = strrchr(text, ')');
    if (!open || !close || strlen(close) < 5)
        return;
    char *rest;
    pid_t parent = (pid_t)strtol(close + 4, &rest, 10);
    struct os_process process = {
        .id = id,
        .parent = parent,
        .group = (pid_t)strtol(rest, NULL, 10),
        .ended = close[2] == 'Z',
        .name = arena_copy(arena, open + 1, (size_t)(close - open - 1)),
    };
    array_push(arena, processes, process);
}

struct os_processes os_list_processes(struct arena *arena)
{
    struct os_processes processes = {0};
    DIR *entries = opendir("/proc");
    if (!entries)
        return processes;
    for (struct dirent *entry; (entry = readdir(entries));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0)
            add_process(arena, &processes, id);
    }
    closedir(entries);
    return processes;
}
