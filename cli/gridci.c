/* The commands of gridci. */
#include "cli/command.h"

extern const struct cli_command init_command __attribute__((weak)),
    dispatch_command __attribute__((weak)), watch_command __attribute__((weak)),
    report_command __attribute__((weak)), agent_command __attribute__((weak));

const struct cli_command *const commands[] = {
    &init_command, &plan_command,     &eval_command,  &health_command, &test_command,
    &run_command,  &dispatch_command, &watch_command, &report_command, &agent_command,
};
const size_t command_count = COUNT_OF(commands);
