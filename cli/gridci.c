/* The commands of gridci. */
#include "cli/command.h"
#include "orchestrator/agent/deputy.h"

const struct cli_command *const commands[] = {
    &init_command, &plan_command,     &eval_command,  &health_command, &test_command,
    &run_command,  &dispatch_command, &watch_command, &report_command, &agent_command,
    NULL,
};

const struct child_command own_child_commands[] = {{DEPUTY_COMMAND, deputy_main, false}, {0}};
