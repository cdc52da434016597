/* What the shells' completion scripts ask, so that they hold no list of their own. */
#pragma once

#include "base/error.h"

#define COMPLETE_COMMAND "_complete"

/*
 * Given the words after the program's name, prints what the last of them could become: a word, a
 * tab and its help on each line. It prints nothing where the shell should offer files.
 */
bool complete_main(const char *const *words, struct error *error);
