/*
 * Preloaded, it lets a test say when time passes for gridci. A number in the file `skip` moves the
 * clock on by that many seconds, once gridci has handled all that came before; the file then goes.
 * If the property `stopped` is 1, nothing else moves it. gridci's own children keep the real clock.
 */
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <poll.h>
#include <time.h>

#include "tests/mocks/state.h"

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

enum { LONGEST_POLL_MS = 10 };

static bool is_mocked, is_stopped;
static struct timespec start;
static time_t skipped;

__attribute__((constructor)) static void take_over(void)
{
    if (strcmp(program_invocation_short_name, "gridci") != 0 || getenv("CLOCK_IS_TAKEN"))
        return;
    setenv("CLOCK_IS_TAKEN", "1", 1);
    clock_gettime(CLOCK_MONOTONIC, &start);
    start.tv_nsec = 0; /* or rounding may leave a skip just short of a deadline of that length */
    is_stopped = state_number(MACHINE, "stopped", 0);
    is_mocked = true;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (is_mocked && (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW)) {
        *now = is_stopped ? start : *now;
        now->tv_sec += skipped;
    }
    return result;
}

int poll(struct pollfd *descriptors, nfds_t count, int milliseconds)
{
    if (!is_mocked || count == 0 || milliseconds <= 0)
        return REAL(poll)(descriptors, count, milliseconds);

    /* It is read first, so if the poll finds nothing, nothing that was sent earlier is waiting. */
    time_t skip = state_number(MACHINE, "skip", 0);
    int ready = REAL(poll)(descriptors, count, skip ? 0 : LONGEST_POLL_MS);
    char path[PATH_MAX];
    if (ready == 0 && skip && unlink(state_path(path, MACHINE, "skip")) == 0)
        skipped += skip;
    return ready;
}
