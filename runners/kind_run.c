/* `run`: one shell command, or one command line, as one test. */
#include "runners/shell.h"
#include "runners/suite.h"

static bool list(struct suite_run *suite_run, struct error *error)
{
    (void)error;
    suite_add(suite_run, NULL, NULL);
    return true;
}

static struct strings command(struct arena *arena, const struct job *job)
{
    const struct suite *suite = job->suite->suite;
    if (suite->command.count)
        return suite->command;
    return shell_command(arena, &job->suite->environment, suite->subjects.items[0]);
}

const struct suite_kind run_kind = {
    .name = "run", .one_test = true, .list = list, .command = command};
