/* AMD's GPUs as the kernel's driver lists them: all of them, whatever any variable hides. */
#pragma once

#include "device/backend.h"

/* Each has a bus and an architecture, and a UUID if the card does. */
struct devices topology_list(struct arena *arena);
