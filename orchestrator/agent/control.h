/* The operator's commands. They work on the state folder, whether or not an agent is running. */
#pragma once

#include "base/data/value.h"
#include "base/terminal/terminal.h"

/* Prints a row for each slot, and returns the same as a document. */
const struct value *orders_status(struct arena *arena, const char *state_dir,
                                  struct terminal *terminal, struct error *error);

enum order {
    ORDER_DRAIN, /* let the present job end, and offer no runner until cleared */
    ORDER_CLEAR, /* end a drain and a quarantine; the slot is still checked before any job */
};

/* A slot is named by its number or by one of its devices' UUIDs. No name means every slot. */
bool orders_give(struct arena *arena, const char *state_dir, enum order order,
                 const struct strings *names, struct terminal *terminal, struct error *error);
