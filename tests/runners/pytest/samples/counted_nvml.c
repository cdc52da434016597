/*
 * As much of NVML: it counts its openings, is of no use in a fork of a process that has one, and
 * leaves a thread of the CUDA driver's running.
 */
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { UNINITIALIZED = 1, UNKNOWN = 999 };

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
    if (!openings++) {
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
    if (!openings)
        return UNINITIALIZED;
    return opened_by == getpid() ? 0 : UNKNOWN;
}
