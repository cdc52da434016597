/* As much of NVML: it counts its openings, and is of no use in a fork of a process that has one. */
#include <unistd.h>

enum { UNINITIALIZED = 1, UNKNOWN = 999 };

static pid_t opened_by;
static int openings;

int nvmlInit_v2(void)
{
    if (!openings++)
        opened_by = getpid();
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
