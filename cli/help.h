/* --help, from the tables of commands and options. */
#pragma once

#include "cli/command.h"

void help_print_overview(struct invocation *invocation);
void help_print_command(struct invocation *invocation, const struct cli_command *command);

/* Prints the "manual" as a man page, or the project file's "schema". False for any other word. */
bool help_print_topic(struct invocation *invocation, const char *topic);
