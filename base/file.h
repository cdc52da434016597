/* Reading, writing and removing files. */
#pragma once

#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/error.h"

/* Declares a descriptor that is closed when it goes out of scope. */
#define SCOPED_DESCRIPTOR(name) __attribute__((cleanup(descriptor_close))) int name

/* Closes the descriptor unless it is negative, and sets it to -1. Keeps errno. */
void descriptor_close(int *descriptor);

/* Writes all of `bytes`, waiting if it must. On failure errno says why. */
bool descriptor_write(int descriptor, const void *bytes, size_t length);

/* Makes a pipe whose ends are closed on exec. */
bool descriptor_pipe(int ends[2], struct error *error);

bool file_exists(const char *path);
bool file_is_folder(const char *path);

/* Whether `path` is a regular file that this user may execute. */
bool file_is_program(const char *path);

/* Adds the file to `contents`. More than `limit` bytes is a usage error. */
bool file_read(const char *path, size_t limit, struct buffer *contents, struct error *error);

/* Replaces the file in one step: a reader sees all of the old one or all of the new. */
bool file_write(const char *path, const void *bytes, size_t length, struct error *error);

/* file_write for contents too large to hold in memory: write to `stream`, then commit. */
struct tempfile {
    FILE *stream;
    const char *path;
    char *temporary;
};
bool tempfile_open(struct tempfile *tempfile, const char *path, struct error *error);
bool tempfile_commit(struct tempfile *tempfile, struct error *error);

/* Makes the folder and any that are missing above it. */
bool file_make_folders(const char *path, struct error *error);

/* Returns a descriptor that holds the lock until it is closed; -1 if the folder is locked. */
int file_lock_folder(const char *path);

/* Removes a file, or a folder with all that it holds, following no link. False if any is left. */
bool file_remove_tree(const char *path);
