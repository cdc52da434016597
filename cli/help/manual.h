/* The man page, from the tables of commands, options and settings. */
#pragma once

#include "base/buffer.h"

void manual_write(struct arena *arena, struct buffer *page);
