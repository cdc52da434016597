#include "base/process/guardian.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process/descendants.h"

static _Noreturn void clean_up_and_exit(const char *scratch, const struct os_processes *kept,
                                        int status)
{
    struct arena arena = {0};
    descendants_kill(&arena, kept);
    file_remove_tree(scratch);
    _exit(status);
}

static sigset_t guarded_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (const int *number = loop_stop_signals; *number; number++)
        sigaddset(&signals, *number);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTSTP);

    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
        sigdelset(&signals, SIGHUP); /* under nohup */
    return signals;
}

/* Returns the status to exit with. */
static int guard(pid_t supervisor, const sigset_t *signals)
{
    for (;;) {
        int number = SIGCHLD;
        sigwait(signals, &number);
        if (number == SIGTSTP) {
            kill(supervisor, SIGSTOP);
            raise(SIGSTOP);
            kill(supervisor, SIGCONT);
        } else if (number != SIGCHLD) {
            kill(supervisor, number);
        }

        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == supervisor)
                return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL + WTERMSIG(status);
    }
}

/* The user killed gridci, so the supervisor cleans up without writing anything more. */
static void guardian_died(void *owner)
{
    const struct supervisor *supervisor = owner;
    clean_up_and_exit(supervisor->scratch, NULL, STATUS_SIGNAL + SIGKILL);
}

/* Tests get the three standard descriptors and nothing else that gridci inherited. */
static void keep_descriptors_from_children(void)
{
    DIR *entries = opendir("/dev/fd");
    if (!entries)
        return;
    for (struct dirent *entry; (entry = readdir(entries));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO)
            fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    closedir(entries);
}

static bool become_supervisor(struct supervisor *supervisor, int lifeline, struct error *error)
{
    setsid();
    os_adopt_orphans();
    os_continue_when_orphaned();
    keep_descriptors_from_children();
    if (!loop_open(&supervisor->loop, error))
        return false;
    supervisor->lifeline = (struct watch){
        .descriptor = lifeline, .events = POLLIN, .ready = guardian_died, .owner = supervisor};
    loop_watch(&supervisor->loop, &supervisor->lifeline);
    return true;
}

static const char *make_scratch(struct arena *arena, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = path_absolute(arena, parent && *parent ? parent : "/tmp");
    char *scratch = arena_string(arena, path_join(arena, parent, "gridci-XXXXXX"));
    if (mkdtemp(scratch))
        return scratch;
    error_system(error, "cannot make a temporary folder in %s", parent);
    return NULL;
}

bool guardian_start(struct arena *arena, struct supervisor *supervisor, struct error *error)
{
    /* Children from before exec, such as the tee in `gridci test > >(tee log)`, are not ours. */
    signal(SIGCHLD, SIG_DFL);
    struct os_processes kept = descendants_snapshot(arena);
    sigset_t signals = guarded_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
    os_adopt_orphans();

    int lifeline[2];
    if (!descriptor_pipe(lifeline, error) || !(supervisor->scratch = make_scratch(arena, error)))
        return false;
    fflush(NULL);
    pid_t child = fork();
    if (child < 0) {
        error_system(error, "cannot start a process");
        file_remove_tree(supervisor->scratch);
        return false;
    }
    close(lifeline[child == 0]);
    if (child == 0)
        return become_supervisor(supervisor, lifeline[0], error);
    clean_up_and_exit(supervisor->scratch, &kept, guard(child, &signals));
}
