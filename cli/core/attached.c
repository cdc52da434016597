#include "cli/core/attached.h"

#include <signal.h>
#include <sys/wait.h>

static void on_exit_of(void *owner, int wait_status)
{
    struct attached *process = owner;
    process->ended = true;
    process->interrupted = WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGINT;
    process->status =
        WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : STATUS_SIGNAL + WTERMSIG(wait_status);
}

void attached_watch(struct loop *loop, struct attached *process, pid_t id, bool has_keyboard)
{
    *process = (struct attached){{id, on_exit_of, process}, has_keyboard};
    loop_watch_exit(loop, &process->watch);
    raise(SIGCHLD); /* in case it ended before the loop was opened */
}

void attached_step(struct loop *loop, const struct attached *process)
{
    loop_step(loop);
    int number = loop->stop_signal;
    bool has_had_it = process->has_keyboard && (number == SIGINT || number == SIGQUIT);
    if (number && !process->ended && !has_had_it)
        kill(process->watch.process, number);
    loop->stop_signal = 0;
}

void attached_wait(struct loop *loop, const struct attached *process)
{
    while (!process->ended)
        attached_step(loop, process);
}
