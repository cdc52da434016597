/* Finds the command, runs it, and turns its error into a message and an exit status. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/process/loop.h"
#include "base/process/message.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/core/container.h"
#include "cli/core/request.h"
#include "cli/help/complete.h"
#include "cli/help/help.h"
#include "healthcheck/health.h"
#include "runners/cell/steps.h"
#include "runners/memory/guards.h"
#include "runners/suites/kernels/children.h"

static const struct child_command shared_child_commands[] = {
    {HEALTH_PROBE_COMMAND, health_probe_main, true},
    {KERNELS_LIST_COMMAND, kernels_list_main, true},
    {KERNELS_COMPILE_COMMAND, kernels_compile_main, true},
    {KERNELS_WORK_COMMAND, kernels_work_main, true},
    {GUARDS_INSTALL_COMMAND, guards_install_main, false},
    {COMPLETE_COMMAND, complete_main, false},
    {STEPS_ENVIRONMENT_COMMAND, steps_environment_main, false},
    {0},
};

static const struct child_command *find_child_command(const char *name)
{
    const struct child_command *lists[] = {shared_child_commands, own_child_commands};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct child_command *child = lists[i]; child->name; child++)
            if (text_equal(child->name, name))
                return child;
    return NULL;
}

static const struct cli_command *find_command(struct arena *arena, const char *name,
                                              struct error *error)
{
    struct strings names = {0};
    for (const struct cli_command *const *command = commands; *command; command++) {
        if (text_equal((*command)->name, name))
            return *command;
        array_push(arena, &names, (*command)->name);
    }
    error_choice(error, (struct position){0}, "command", name, names.items);
    return NULL;
}

static bool run_named(struct invocation *invocation, const char *const *words, struct error *error)
{
    struct options *options = &invocation->options;
    const struct cli_command *command = find_command(invocation->arena, words[0], error);
    if (!command || !options_parse(invocation->arena, command->bit, words + 1, options, error))
        return false;
    if (options->help) {
        help_print_command(invocation, command);
        return true;
    }
    if (!command_follow_project_name(invocation, command->bit, error) ||
        !request_apply(invocation, command->bit, words + 1, error))
        return false;
    if (!command->takes_dashes)
        array_each (word, &options->after_dashes)
            array_push(invocation->arena, &options->operands, *word);
    if (options->operands.count > command->most_operands)
        return error_set(error, STATUS_USAGE, "unexpected '%s'; usage: %s [OPTION...] %s",
                         options->operands.items[command->most_operands], command->name,
                         command->operands);
    if (options->json)
        invocation->terminal = terminal_open(STDERR_FILENO);
    return command->run(invocation, error);
}

static bool run_contained(struct invocation *invocation, const char *const *words,
                          struct error *error)
{
    time_t started = time(NULL);
    invocation->program = words[0];
    invocation->is_contained = true;
    bool done = run_named(invocation, words + 2, error);
    container_give_back(words[1], started);
    return done;
}

static bool dispatch(struct invocation *invocation, const char *const *words, struct error *error)
{
    const char *first = words[0] ? words[0] : "";
    const struct child_command *child = find_child_command(first);
    if (child)
        return (!child->speaks || message_open(error)) && child->run(words + 1, error);

    loop_ignore_write_signals();
    if (text_equal(first, CONTAINED_COMMAND) && words[1] && words[2] && words[3])
        return run_contained(invocation, words + 1, error);
    if (text_equal(first, "--version")) {
        terminal_print(&invocation->terminal, STYLE_PLAIN, "gridci " GRIDCI_VERSION "\n");
        return true;
    }
    if (text_equal(first, "help") && words[1])
        return help_print_topic(invocation, words[1]) ||
               run_named(invocation, (const char *const[]){words[1], "--help", NULL}, error);
    if (*first && text_index(first, (const char *const[]){"help", "--help", "-h", NULL}) < 0)
        return run_named(invocation, words, error);
    if (!*first) {
        invocation->terminal = terminal_open(STDERR_FILENO);
        invocation->status = STATUS_USAGE;
    }
    help_print_overview(invocation);
    return true;
}

/* Otherwise the first file that gridci opens would get what is printed. */
static void fill_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            _exit(STATUS_MACHINE);
}

int main(int count, char **arguments)
{
    if (count < 1)
        return STATUS_USAGE;
    fill_standard_descriptors();
    SCOPED_ARENA(arena);
    struct invocation invocation = {
        .arena = &arena, .program = arguments[0], .terminal = terminal_open(STDOUT_FILENO)};
    struct error error;
    bool done = dispatch(&invocation, (const char *const *)arguments + 1, &error);
    terminal_close(&invocation.terminal);

    /* A reader that has seen enough, such as head, is no failure. */
    errno = invocation.terminal.failure;
    if (done && errno && errno != EPIPE && invocation.status == STATUS_PASSED)
        done = error_system(&error, "cannot write the output");
    if (done)
        return invocation.status;

    struct terminal terminal = terminal_open(STDERR_FILENO);
    terminal_print(&terminal, STYLE_RED, "gridci: ");
    terminal_print(&terminal, STYLE_PLAIN, "%s\n", error.message);
    terminal_close(&terminal);
    return (int)error.status;
}
