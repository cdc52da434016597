/* The labels that a runner gets from its hardware. */
#pragma once

#include "device/backend.h"

/* Such as linux, x64, cuda, nvidia, h100, h100-pcie, sm_90, vram-79gib, gpus-1. */
struct strings labels_of_hardware(struct arena *arena, enum device_kind kind,
                                  const struct devices *devices);

/* Adds the label unless it is NULL, empty or there already. */
void labels_add(struct arena *arena, struct strings *labels, const char *label);

/* Lower-case letters, digits, dots and underscores, with one dash for each run of anything else. */
const char *labels_normalize(struct arena *arena, const char *text);
