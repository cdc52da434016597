/* The commands of gridci. */
#include "cli/command.h"

const struct cli_command *const commands[] = {
    &plan_command, &eval_command, &health_command, &test_command, &run_command, NULL,
};
