#include "base/process/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"

const int loop_stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, 0};

static int signal_pipe[2] = {-1, -1};

static void forward_signal(int number)
{
    int cause = errno;
    char byte = (char)number;
    if (write(signal_pipe[1], &byte, 1) < 0)
        errno = cause; /* a full pipe wakes the loop all the same */
}

/* Unlike SIG_IGN, a handler is not passed on to children. */
static void ignore_signal(int number)
{
    (void)number;
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_NOCLDSTOP};
    sigaction(number, &action, NULL);
}

void loop_ignore_write_signals(void)
{
    handle(SIGPIPE, ignore_signal);
    handle(SIGXFSZ, ignore_signal);
}

static void take_over_signals(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction inherited;
        if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler == SIG_IGN)
            handle(number, ignore_signal);
    }
    for (const int *number = loop_stop_signals; *number; number++)
        handle(*number, forward_signal);
    handle(SIGCHLD, forward_signal);
    loop_ignore_write_signals();

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Also reaps the orphans that this process has adopted, which nobody watches. */
static void reap(struct loop *loop)
{
    int wait_status;
    for (pid_t process; (process = waitpid(-1, &wait_status, WNOHANG)) > 0;) {
        struct exit_watch *watch = LIST_FIRST(&loop->exits);
        while (watch && watch->process != process)
            watch = LIST_NEXT(watch, link);
        if (watch) {
            loop_unwatch_exit(watch);
            watch->exited(watch->owner, wait_status);
        }
    }
}

static void read_signals(void *owner)
{
    struct loop *loop = owner;
    char numbers[256];
    ssize_t count = read(signal_pipe[0], numbers, sizeof numbers);
    for (ssize_t i = 0; i < count; i++) {
        loop->stop_requests += numbers[i] != SIGCHLD;
        if (numbers[i] != SIGCHLD && !loop->stop_signal)
            loop->stop_signal = (unsigned char)numbers[i];
    }
    reap(loop);
}

bool loop_open(struct loop *loop, struct error *error)
{
    if (!descriptor_pipe(signal_pipe, error))
        return false;
    fcntl(signal_pipe[0], F_SETFL, O_NONBLOCK);
    fcntl(signal_pipe[1], F_SETFL, O_NONBLOCK);
    *loop = (struct loop){.signals = {signal_pipe[0], POLLIN, read_signals, loop}};
    /* Watches are served newest first, so this one is always the last. */
    loop_watch(loop, &loop->signals);
    take_over_signals();
    return true;
}

static struct timer *earliest_timer(const struct loop *loop)
{
    struct timer *earliest = NULL;
    struct timer *timer;
    LIST_FOREACH (timer, &loop->timers, link)
        if (!earliest || timer->when < earliest->when)
            earliest = timer;
    return earliest;
}

static struct watch *next_due(const struct loop *loop)
{
    struct watch *watch = LIST_FIRST(&loop->watches);
    while (watch && !watch->due)
        watch = LIST_NEXT(watch, link);
    return watch;
}

static void wait_for_events(struct loop *loop)
{
    enum { LONGEST_WAIT_MS = 1 << 30 };
    nfds_t count = 0;
    struct watch *watch;
    LIST_FOREACH (watch, &loop->watches, link)
        count++;
    struct pollfd polled[count + 1];
    count = 0;
    LIST_FOREACH (watch, &loop->watches, link)
        polled[count++] = (struct pollfd){.fd = watch->descriptor, .events = watch->events};

    const struct timer *timer = earliest_timer(loop);
    double wait = timer ? ceil((timer->when - clock_now()) * 1000) : LONGEST_WAIT_MS;
    if (poll(polled, count, (int)fmin(fmax(wait, 0), LONGEST_WAIT_MS)) < 0)
        poll(polled, count, 0); /* a signal came, and its byte is in the pipe by now */

    count = 0;
    LIST_FOREACH (watch, &loop->watches, link)
        watch->due = polled[count++].revents != 0;
}

void loop_step(struct loop *loop)
{
    wait_for_events(loop);
    /* Taken before the callbacks, which may block: what happens meanwhile is seen next time. */
    double now = clock_now();
    for (struct watch *watch; (watch = next_due(loop));) {
        watch->due = false;
        watch->ready(watch->owner);
    }
    for (struct timer *timer; (timer = earliest_timer(loop)) && timer->when <= now;) {
        loop_cancel_timer(timer);
        if (timer->expired)
            timer->expired(timer->owner);
    }
}

void loop_pause(struct loop *loop, double seconds)
{
    loop_set_timer(loop, &loop->pause, seconds);
    while (loop->pause.active && !loop->stop_requests)
        loop_step(loop);
    loop_cancel_timer(&loop->pause);
}

#define INSERT_ONCE(head, item)                                                                    \
    do {                                                                                           \
        if (!(item)->active)                                                                       \
            LIST_INSERT_HEAD(head, item, link);                                                    \
        (item)->active = true;                                                                     \
    } while (0)

#define REMOVE_ONCE(item)                                                                          \
    do {                                                                                           \
        if ((item)->active)                                                                        \
            LIST_REMOVE(item, link);                                                               \
        (item)->active = false;                                                                    \
    } while (0)

void loop_watch(struct loop *loop, struct watch *watch)
{
    INSERT_ONCE(&loop->watches, watch);
}

void loop_unwatch(struct watch *watch)
{
    watch->due = false;
    REMOVE_ONCE(watch);
}

void loop_set_timer(struct loop *loop, struct timer *timer, double seconds)
{
    timer->when = clock_now() + seconds;
    INSERT_ONCE(&loop->timers, timer);
}

void loop_cancel_timer(struct timer *timer)
{
    REMOVE_ONCE(timer);
}

void loop_watch_exit(struct loop *loop, struct exit_watch *watch)
{
    INSERT_ONCE(&loop->exits, watch);
}

void loop_unwatch_exit(struct exit_watch *watch)
{
    REMOVE_ONCE(watch);
}
