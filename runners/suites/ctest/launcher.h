/* Some releases of CMake 4.4 start each discovered GoogleTest case through a script. */
#pragma once

#include "base/array.h"

/* The command that the script would run; any other command as it is. */
struct strings launcher_unwrap(struct arena *arena, struct strings command);
