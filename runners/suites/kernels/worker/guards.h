/*
 * Where a buffer lies on its device, and what shows that a kernel left it:
 *
 *     | canary | the elements | canary, if alignment leaves a gap | unmapped |
 *
 * A back end that cannot leave addresses unmapped gets a whole canary at each end. Every copy on
 * the host has room for the canaries, so that they travel with the elements in one transfer.
 */
#pragma once

#include "runners/suites/kernels/worker/buffers.h"

/* Zeroed room for the elements, with margins. It lasts as long as the case. */
char *guards_new_copy(const struct device_buffer *buffer);

/* Gives the buffer its address. */
bool guards_place(struct device_buffer *buffer, int device, struct error *error);

/* Moves a placed buffer up against its fence. */
void guards_move_to_fence(struct device_buffer *buffer);

/* As the executor's, these are complete only after its `finish`. */
bool guards_send(const struct device_buffer *buffer, char *copy, struct error *error);
bool guards_fetch(const struct device_buffer *buffer, char *copy, struct error *error);

/* What a fetched copy shows that the kernel did wrong, such as "changes its input x"; or NULL. */
const char *guards_find_violation(const struct device_buffer *buffer, const char *copy);
