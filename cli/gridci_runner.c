/* The commands of gridci-runner, which links nothing from orchestrator/. */
#include "cli/command.h"

const struct cli_command *const commands[] = {&health_command, &test_command};
const size_t command_count = COUNT_OF(commands);
