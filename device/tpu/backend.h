/* Google's TPUs, found by their PCI identity. One process owns a chip, so none is ever opened. */
#pragma once

#include "device/backend.h"

/* The file through which a chip is opened; NULL if no driver has given it one. */
const char *tpu_node(struct arena *arena, const char *bus);
