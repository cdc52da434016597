/*
 * gridci exec. A supervisor has no terminal, so the cell is set up by a child, which hands over its
 * variables and keeps set-up's services alive while the command runs here.
 */
#include <poll.h>
#include <signal.h>

#include "base/file.h"
#include "base/os.h"
#include "base/process/spawn.h"
#include "base/text.h"
#include "cli/core/attached.h"
#include "cli/core/container.h"
#include "cli/core/typed_suite.h"
#include "cli/runner/test.h"

/* The two pipes, by the ends that this process has. */
struct link {
    int variables; /* each with a NUL after it, and then one more */
    int release;   /* which is closed when the command has ended */
};

static void wake(void *flag)
{
    *(bool *)flag = true;
}

static void lend(void *owner, struct loop *loop, const struct environment *environment)
{
    const struct link *link = owner;
    array_each (entry, &environment->entries)
        descriptor_write(link->variables, *entry, strlen(*entry) + 1);
    descriptor_write(link->variables, "", 1);
    bool released = false;
    struct watch watch = {link->release, POLLIN, wake, &released};
    loop_watch(loop, &watch);
    while (!released && !loop->stop_requests)
        loop_step(loop);
    loop_unwatch(&watch);
}

static _Noreturn void set_up(struct invocation *invocation, const struct cell *cell,
                             struct run_options *options, struct link link)
{
    struct supervisor supervisor;
    struct cell_result result;
    struct error error;
    setsid(); /* Ctrl-C is for the command */
    os_die_with_parent();
    options->exec = lend;
    options->owner = &link;
    if (guardian_start(invocation->arena, &supervisor, &error) &&
        run_cell(invocation->arena, &supervisor, cell, options, &result, &error))
        _exit(result.signal ? STATUS_SIGNAL + result.signal : (int)cell_result_status(&result));
    terminal_print(options->terminal, STYLE_PLAIN, "gridci: %s\n", error.message);
    _exit((int)error.status);
}

/* False if set-up ended without them. */
static bool receive(struct arena *arena, struct loop *loop, const struct attached *child, int input,
                    struct environment *environment)
{
    bool ready = false;
    struct watch watch = {input, POLLIN, wake, &ready};
    loop_watch(loop, &watch);
    while (!ready)
        attached_step(loop, child);
    loop_unwatch(&watch);
    SCOPED_BUFFER(entry);
    for (char byte; read(input, &byte, 1) == 1;) {
        if (byte) {
            buffer_add_byte(&entry, byte);
            continue;
        }
        if (!entry.length)
            return true;
        array_push(arena, &environment->entries, buffer_keep(&entry, arena));
        buffer_truncate(&entry, 0);
    }
    return false;
}

static bool run_attached(struct invocation *invocation, pid_t id, struct link link,
                         struct error *error)
{
    struct loop loop;
    struct attached child, command = {.ended = true};
    struct environment environment = {0};
    if (!loop_open(&loop, error))
        return false;
    attached_watch(&loop, &child, id, false);
    bool ready = receive(invocation->arena, &loop, &child, link.variables, &environment);
    struct command words = {invocation->options.after_dashes.items, &environment, NULL, true};
    bool started = ready && spawn_attached(&words, &id, error);
    if (started)
        attached_watch(&loop, &command, id, true);
    attached_wait(&loop, &command);
    close(link.release);
    attached_wait(&loop, &child);
    /* A shell ends its loop only if Ctrl-C has killed the program, and not if that has exited. */
    if (command.interrupted && !invocation->is_contained && signal(SIGINT, SIG_DFL) != SIG_ERR)
        raise(SIGINT);
    invocation->status = command.status ?: child.status;
    if (ready && !started)
        error->status = STATUS_USAGE;
    return started || !ready;
}

static bool run(struct invocation *invocation, struct error *error)
{
    struct project project;
    struct run_options options;
    if (!invocation->options.after_dashes.count)
        return error_set(error, STATUS_USAGE, "exec needs a command after --, such as bash");
    const struct cell *chosen = command_load_cell(invocation, &project, error);
    if (!chosen)
        return false;
    if (invocation->options.container)
        return container_run(invocation, &project, chosen, FOR_EXEC, error);
    struct cell cell = *chosen;
    invocation->terminal = terminal_open(STDERR_FILENO);
    int variables[2], release[2];
    if (!typed_suite_put(invocation, &cell, error) ||
        !run_options_from(invocation, &project, &cell, &options, error) ||
        !descriptor_pipe(variables, error) || !descriptor_pipe(release, error))
        return false;
    cell.settings.cell_timeout = 0;
    options.list = true;
    options.out = "/dev/null"; /* no earlier run is of any use */

    pid_t child = fork();
    if (child < 0)
        return error_system(error, "cannot start a process");
    close(variables[child > 0]);
    close(release[child == 0]);
    if (child == 0)
        set_up(invocation, &cell, &options, (struct link){variables[1], release[0]});
    return run_attached(invocation, child, (struct link){variables[0], release[1]}, error);
}

const struct cli_command exec_command = {
    .name = "exec",
    .bit = FOR_EXEC,
    .operands = "-- COMMAND...",
    .takes_dashes = true,
    .summary = "Runs a command in a cell's environment, with the terminal attached",
    .examples = "exec --cell cuda-f16 -- pytest --pdb tests/test_gemm.py\n"
                "exec --cell cuda-f16 --no-setup -- cuda-gdb build/gemm_test\n"
                "exec --cell rocm --container -- bash",
    .run = run,
};
