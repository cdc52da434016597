/* What Linux says of devices under /sys. Elsewhere, and in some sandboxes, it says nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

#define SYSFS_PCI "/sys/bus/pci/devices"

/* The text of a small file, without the space around it; NULL if it cannot be read. */
const char *sysfs_text(struct arena *arena, const char *folder, const char *name);

/* A file that holds one number, in decimal or after "0x". */
bool sysfs_number(const char *folder, const char *name, uint64_t *number);

/* The number after `key` in lines such as "key 12" or "key: 12". `text` may be NULL. */
bool sysfs_field(const char *text, const char *key, uint64_t *number);

/* The names in a folder, in order, with "9" before "10". */
struct strings sysfs_list(struct arena *arena, const char *folder);

/* Where a symbolic link points; NULL if it is none. */
const char *sysfs_link(struct arena *arena, const char *folder, const char *name);

/* The folder of the PCI device at that address. */
const char *sysfs_pci_folder(struct arena *arena, const char *bus);

/* The addresses of one vendor's PCI devices, in order. */
struct strings sysfs_pci_devices(struct arena *arena, uint16_t vendor);
