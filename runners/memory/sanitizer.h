/* Running a process under compute-sanitizer, whose findings come within that process's output. */
#pragma once

#include "base/process/capture.h"
#include "base/process/environment.h"

/* The exit status of a process in which the tool has found something. */
enum { SANITIZER_FOUND_STATUS = 86 };

/* On the PATH or in the toolkit; NULL if it is not installed. */
const char *sanitizer_find(struct arena *arena, const struct environment *environment,
                           const char *folder);

/* The command line that runs `arguments` under the tool. */
struct strings sanitizer_wrap(struct arena *arena, const char *path, const char *tool,
                              const char *const *arguments);

struct sanitizer_finding {
    const char *text; /* its first line, and the next if that has its place; or NULL */
    bool is_refusal;  /* the tool does not work on this machine */
};

/* The first in the output. */
struct sanitizer_finding sanitizer_read(struct arena *arena, struct capture *output);
