/* The commands of gridci. */
#include "cli/core/command.h"
#include "orchestrator/agent/helper/helper.h"
#include "orchestrator/lazy/lazy.h"

const struct cli_command *const commands[] = {
    &init_command,     &plan_command,  &eval_command,   &health_command,
    &build_command,    &test_command,  &run_command,    &exec_command,
    &dispatch_command, &watch_command, &bisect_command, &report_command,
    &agent_command,    NULL,
};

const struct child_command own_child_commands[] = {
    {HELPER_COMMAND, helper_main, false},
    {LAZY_CHECK_COMMAND, lazy_check_main, false},
    {0},
};
