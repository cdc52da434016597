/* Numbers as YAML's core schema and GitHub's expressions both spell them. */
#pragma once

#include <stdbool.h>

enum number_syntax { NUMBER_NONE, NUMBER_VALID, NUMBER_TOO_WIDE };

/*
 * Reads all of `text` as a decimal ("-1.5e3", ".5", "010") or as a 32-bit "0x1F" or "0o17",
 * whose top bit is its sign.
 */
enum number_syntax number_parse(const char *text, double *number);
