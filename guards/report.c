#include "guards/report.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum guard_mode guard_mode;

static char folder[PATH_MAX / 2];
static struct guard_report unshared, *shared = &unshared;

/* Runs at load time, before a test can change the environment. */
__attribute__((constructor)) static void read_variables(void)
{
    guard_mode = (enum guard_mode)strtol(getenv(GUARDS_MODE_VARIABLE) ?: "0", NULL, 10);
    snprintf(folder, sizeof folder, "%s", getenv(GUARDS_FOLDER_VARIABLE) ?: "/nonexistent");
}

void report_path(char *path, size_t size, const char *name)
{
    snprintf(path, size, "%s/%s", folder, name);
}

/* Without the file, a finding still ends the process with a message. */
static void map_file(void)
{
    char path[PATH_MAX];
    report_path(path, sizeof path, GUARDS_REPORT_FILE);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    if (posix_fallocate(file, 0, sizeof *shared) == 0) {
        void *mapped = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        shared = mapped == MAP_FAILED ? shared : mapped;
    }
    close(file);
}

static struct guard_report *report(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, map_file);
    return shared;
}

void report_guarded(void)
{
    __atomic_fetch_add(&report()->guarded, 1, __ATOMIC_RELAXED);
}

void report_unguarded(enum guard_gap why)
{
    __atomic_fetch_add(&report()->unguarded[why], 1, __ATOMIC_RELAXED);
}

void report_clue(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*report()->clue)
        vsnprintf(report()->clue, GUARDS_TEXT_SIZE, format, arguments);
    va_end(arguments);
}

static void record(bool is_fault, const char *format, va_list arguments)
{
    static bool has_recorded;
    char text[GUARDS_TEXT_SIZE];
    if (__atomic_exchange_n(&has_recorded, true, __ATOMIC_RELAXED))
        return;
    vsnprintf(text, sizeof text, format, arguments);
    fflush(stdout);
    dprintf(STDERR_FILENO, "gridci guards: %s\n", text);
    if (report()->finder)
        return;
    memcpy(report()->finding, text, sizeof text);
    report()->is_fault = is_fault;
    __atomic_store_n(&report()->finder, getpid(), __ATOMIC_RELEASE);
}

void report_overwrite(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(false, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void report_fault(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(true, format, arguments);
    va_end(arguments);
    if (!dlsym(RTLD_DEFAULT, "Py_IsInitialized"))
        _exit(EXIT_FAILURE);
}
