/*
 * As much of NVML: it counts its openings, is closed in a fork, and leaves a thread and a pipe of
 * the CUDA driver's behind.
 */
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { UNINITIALIZED = 1 };

static pid_t opened_by;
static int openings;

static void *idle(void *unused)
{
    pause();
    return unused;
}

/* A thread starts with the name of the one that makes it. */
void start_thread(const char *name)
{
    char own_name[16];
    pthread_t thread;
    prctl(PR_GET_NAME, own_name);
    prctl(PR_SET_NAME, name);
    pthread_create(&thread, NULL, idle, NULL);
    prctl(PR_SET_NAME, own_name);
}

int nvmlInit_v2(void)
{
    if (opened_by != getpid())
        openings = 0;
    if (!openings++) {
        if (pipe((int[2]){0}) != 0)
            return UNINITIALIZED;
        opened_by = getpid();
        start_thread("cuda00001400006");
    }
    return 0;
}

int nvmlShutdown(void)
{
    if (!openings)
        return UNINITIALIZED;
    openings--;
    return 0;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = 1;
    return openings && opened_by == getpid() ? 0 : UNINITIALIZED;
}
