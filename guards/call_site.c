#include "guards/call_site.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guards/report.h"

/* sitecustomize.py has Python answer this with the stack of the thread, which takes no lock. */
#define STACK_SIGNAL (SIGRTMAX - 3)
#define FRAME_START "  File \""

static bool has_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts;
}

static const char *relative_path(const char *path)
{
    char here[PATH_MAX];
    size_t length = getcwd(here, sizeof here) ? strlen(here) : 0;
    return length && strncmp(path, here, length) == 0 && path[length] == '/' ? path + length + 1
                                                                             : path;
}

/* The innermost frame that is not in an installed package. */
static void read_python_stack(FILE *stack, struct call_site *site)
{
    static const char *const installed[] = {"-packages/", "/lib/python", "\"<", NULL};
    for (char line[PATH_MAX]; fgets(line, sizeof line, stack);) {
        char *end = strstr(line, "\", line ");
        if (!end || strncmp(line, FRAME_START, strlen(FRAME_START)) != 0)
            continue;
        bool is_users = !has_any(line, installed);
        *end = '\0';
        if (is_users || !*site->text)
            snprintf(site->text, sizeof site->text, "%.280s:%ld",
                     relative_path(line + strlen(FRAME_START)),
                     strtol(end + strlen("\", line "), NULL, 10));
        if (is_users)
            return;
    }
}

/* After an exec, or once a process id is reused, the file is there but the handler is not. */
static bool has_stack_handler(void)
{
    struct sigaction action;
    return sigaction(STACK_SIGNAL, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
}

void call_site_capture(struct call_site *site)
{
    char name[32], path[PATH_MAX];
    snprintf(name, sizeof name, "stack.%d", getpid());
    report_path(path, sizeof path, name);
    FILE *stack = has_stack_handler() && truncate(path, 0) == 0 ? fopen(path, "re") : NULL;
    if (!stack) {
        site->frame_count = backtrace(site->frames, CALL_SITE_FRAMES);
        return;
    }
    raise(STACK_SIGNAL);
    read_python_stack(stack, site);
    fclose(stack);
}

/* Asks addr2line, which is wherever nvcc is, for the function and the line of a return address. */
static bool name_frame(void *frame, char function[CALL_SITE_SIZE], char line[CALL_SITE_SIZE])
{
    Dl_info info;
    struct link_map *object;
    int ends[2];
    if (!dladdr1(frame, &info, (void **)&object, RTLD_DL_LINKMAP) ||
        strstr(object->l_name, "/libcu") || pipe2(ends, O_CLOEXEC) != 0)
        return false;
    char program[32], offset[32];
    snprintf(program, sizeof program, "/proc/%d/exe", getpid());
    snprintf(offset, sizeof offset, "%#zx", (size_t)frame - 1 - object->l_addr);
    char *words[] = {"addr2line", "-Cfe", *object->l_name ? object->l_name : program, offset, NULL};

    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    bool started = posix_spawnp(&child, *words, &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *answer = fdopen(ends[0], "r");
    bool named = answer && fscanf(answer, "%299[^\n]%*[^\n]", function) == 1 &&
                 fscanf(answer, " %299[^\n]", line) == 1;
    if (answer)
        fclose(answer);
    if (started)
        waitpid(child, NULL, 0);
    return named;
}

/* A static runtime's frames are the program's, and come before that of cudaMalloc or its like. */
const char *call_site_text(struct call_site *site)
{
    static const char *const libraries[] = {
        "??", "cudart", "cudaMalloc", "thrust::", "cub::", "std::allocator", NULL};
    char function[CALL_SITE_SIZE], line[CALL_SITE_SIZE];
    for (int i = 0; i < site->frame_count; i++) {
        if (!name_frame(site->frames[i], function, line))
            continue;
        char *note = strstr(line, " (discriminator");
        if (note)
            *note = '\0';
        if (strstr(function, "cudaMalloc"))
            *site->text = '\0';
        else if (!*site->text && !has_any(function, libraries))
            snprintf(site->text, sizeof site->text, "%s",
                     strchr(line, '?') ? function : relative_path(line));
    }
    site->frame_count = 0;
    return site->text;
}
