/* Unpacking a zip file that anyone may have made. */
#pragma once

#include "base/error.h"

enum { ARCHIVE_SIZE_LIMIT = 1 << 30, ARCHIVE_ENTRY_LIMIT = 50000 };

/* The `cause` of an error that lies in the archive, and not in this machine. */
enum { ARCHIVE_INVALID = 1 };

bool archive_is_zip(const char *path);

/*
 * Writes the entries under `folder`, which must be new, as plain files and folders whatever they
 * claim to be. An entry that points outside it makes the archive invalid, as does passing a limit.
 */
bool archive_unpack(const char *path, const char *folder, struct error *error);
