#include "base/process/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/os.h"

struct launch {
    const char *program;
    const struct command *command;
    int input;  /* -1 to keep this process's group, stdin and stderr */
    int output; /* -1 to keep its stdout too */
    volatile int failure;
};

/* Runs in the vfork child, which shares its parent's memory: system calls only. */
static _Noreturn void exec_child(struct launch *launch)
{
    const struct command *command = launch->command;
    bool ready = (launch->output < 0 || dup2(launch->output, 1) == 1) &&
                 (launch->input < 0 ||
                  (setpgid(0, 0) == 0 && dup2(launch->input, 0) == 0 && dup2(1, 2) == 2));
    if (command->dies_with_parent)
        os_die_with_parent();
    if (ready && (!command->folder || chdir(command->folder) == 0))
        execve(launch->program, (char *const *)command->arguments,
               (char *const *)command->environment->entries.items);
    launch->failure = errno;
    _exit(127);
}

/* posix_spawn would do, but resets each of 64 signals by hand: a tenth of a short test's cost. */
static pid_t launch_process(struct launch *launch)
{
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t process = vfork();
    if (process == 0)
        exec_child(launch);
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    if (process < 0)
        launch->failure = errno;
    else if (launch->failure)
        waitpid(process, NULL, 0);
    return process;
}

static bool start(const struct command *command, int input, int output, pid_t *process,
                  struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *name = command->arguments[0];
    const char *folder = command->folder ? command->folder : ".";
    struct launch launch = {
        .program = environment_find_program(&scratch, command->environment, folder, name),
        .command = command,
        .input = input,
        .output = output,
    };
    if (!launch.program)
        return error_set(error, STATUS_FAILED, "cannot run %s: it is not on the PATH", name);
    *process = launch_process(&launch);
    int cause = launch.failure;
    if (!cause)
        return true;

    if (!file_is_folder(folder))
        return error_set(error, STATUS_FAILED, "cannot run in %s: no such folder", folder);
    bool exhausted = cause == EAGAIN || cause == ENOMEM || cause == EMFILE || cause == ENFILE;
    return error_set(error, exhausted || cause == EIO ? STATUS_MACHINE : STATUS_FAILED,
                     "cannot run %s: %s", name, strerror(cause));
}

bool spawn(const struct command *command, int input, int output, pid_t *process,
           struct error *error)
{
    static int nothing = -1;
    if (nothing < 0 && (nothing = open("/dev/null", O_RDONLY | O_CLOEXEC)) < 0)
        return error_system(error, "cannot open /dev/null");
    return start(command, input < 0 ? nothing : input, output, process, error);
}

bool spawn_attached(const struct command *command, pid_t *process, struct error *error)
{
    fflush(stdout);
    return start(command, -1, -1, process, error);
}

static bool await(const char *name, pid_t process, struct error *error)
{
    SCOPED_ARENA(scratch);
    int wait_status = 0;
    while (waitpid(process, &wait_status, 0) < 0)
        if (errno != EINTR)
            return error_system(error, "cannot wait for %s", name);
    return wait_status == 0 ||
           error_set(error, WIFEXITED(wait_status) ? STATUS_FAILED : STATUS_MACHINE, "%s: %s", name,
                     spawn_describe_exit(&scratch, wait_status));
}

bool spawn_read(const struct command *command, struct buffer *output, struct error *error)
{
    int ends[2];
    pid_t process = 0;
    if (!descriptor_pipe(ends, error))
        return false;
    bool started = start(command, -1, ends[1], &process, error);
    close(ends[1]);
    char bytes[BUFSIZ];
    for (ssize_t count; (count = read(ends[0], bytes, sizeof bytes)) > 0;)
        buffer_add(output, bytes, (size_t)count);
    close(ends[0]);
    if (started && await(command->arguments[0], process, error))
        return true;
    error->status = STATUS_MACHINE;
    return false;
}

bool spawn_tool(const char *const *arguments, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct environment environment = environment_inherited(&scratch);
    pid_t process = 0;
    if (spawn_attached(&(struct command){arguments, &environment}, &process, error))
        return await(arguments[0], process, error);
    error->status = STATUS_MACHINE;
    return false;
}

const char *spawn_signal_name(int number)
{
#define NAMED(signal) [signal] = #signal
    static const char *const names[] = {
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGPROF), NAMED(SIGSYS),  NAMED(SIGVTALRM),
    };
#undef NAMED
    return number > 0 && (size_t)number < COUNT_OF(names) ? names[number] : NULL;
}

const char *spawn_describe_exit(struct arena *arena, int wait_status)
{
    if (WIFEXITED(wait_status))
        return arena_format(arena, "exit status %d", WEXITSTATUS(wait_status));
    const char *name = spawn_signal_name(WTERMSIG(wait_status));
    return name ? arena_format(arena, "killed by %s", name)
                : arena_format(arena, "killed by signal %d", WTERMSIG(wait_status));
}
