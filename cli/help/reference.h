/* The pages of docs/reference that are made from the tables of commands, options and settings. */
#pragma once

#include "base/buffer.h"

void reference_write_commands(struct arena *arena, struct buffer *page);
void reference_write_settings(struct arena *arena, struct buffer *page);
