/* The operator's commands. They work on the state folder, whether or not an agent is running. */
#pragma once

#include "base/data/value.h"
#include "base/terminal/terminal.h"

/* Prints a row for each slot, and returns the same as a document. */
const struct value *control_status(struct arena *arena, const char *state_dir,
                                   struct terminal *terminal, struct error *error);

enum control {
    CONTROL_DRAIN, /* let the current job end, and offer no runner until cleared */
    CONTROL_CLEAR, /* end a drain and a quarantine; the slot is still checked before any job */
};

/* A slot is named by its number or by one of its devices' UUIDs. No name means every slot. */
bool control_request(struct arena *arena, const char *state_dir, enum control request,
                     const struct strings *names, struct terminal *terminal, struct error *error);
