/* The commands of gridci-runner, which links nothing from orchestrator/. */
#include "cli/core/request.h"

const struct cli_command *const commands[] = {&health_command, &build_command, &test_command,
                                              &exec_command, NULL};

const struct child_command own_child_commands[] = {{0}};

bool request_fetch_run(struct invocation *invocation, const char *name, struct matrix_run *run,
                       struct error *error)
{
    (void)invocation, (void)run;
    return error_set(error, STATUS_USAGE,
                     "there are no results in '%.200s', and only gridci itself can ask GitHub",
                     name);
}
