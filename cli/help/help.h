/* --help, from the tables of commands and options. */
#pragma once

#include "cli/core/command.h"

void help_print_overview(struct invocation *invocation);
void help_print_command(struct invocation *invocation, const struct cli_command *command);

/* Prints the "manual", the "schema", or the page on "commands" or "settings". False for any other.
 */
bool help_print_topic(struct invocation *invocation, const char *topic);
