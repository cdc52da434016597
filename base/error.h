/*
 * A call that can fail takes a `struct error *` last, fills it, and returns
 * false or NULL. The functions here all return false, so that a failure is a single `return`.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/status.h"

/* Where something was written. `file` may be an option, such as "--only"; then `line` is 0. */
struct position {
    const char *file;
    int line;
    int column;
};

struct error {
    enum status status; /* whose fault it is, as the exit status that says so */
    int cause;          /* 0, or a finer reason that the failing call's header defines */
    char message[2048];
};

bool error_set(struct error *error, enum status status, const char *format, ...) PRINTF_LIKE(3);

/* A mistake in the user's input: "file:line:column: message". */
bool error_at(struct error *error, struct position at, const char *format, ...) PRINTF_LIKE(3);

/* A failed system call, which is the machine's fault: "message: strerror(errno)". */
bool error_system(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/*
 * A word that is none of the NULL-terminated `choices`:
 * "unknown device 'cdua'; did you mean 'cuda'? (choices: cpu, cuda)".
 */
bool error_choice(struct error *error, struct position at, const char *what, const char *word,
                  const char *const *choices);

/* Puts "context: " before the message. */
bool error_wrap(struct error *error, const char *format, ...) PRINTF_LIKE(2);
