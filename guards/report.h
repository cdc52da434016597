/* The mode that gridci asked for, and the reports back to it. */
#pragma once

#include "guards/driver.h"
#include "guards/protocol.h"

extern enum guard_mode guard_mode;

/* Whether this is a traced rerun, which checks each kernel's work. */
static inline bool guards_are_tracing(void)
{
    return guard_mode == GUARDS_TRACED || guard_mode == GUARDS_PADDED;
}

/* The path of a file in the folder that gridci has named. */
void report_path(char *path, size_t size, const char *name);

void report_guarded(void);
void report_unguarded(enum guard_gap why);

/* Only the first is kept. */
void report_clue(const char *format, ...) PRINTF_LIKE(1);

/* Ends the process, so that gridci blames the test that is running. */
_Noreturn void report_overwrite(const char *format, ...) PRINTF_LIKE(1);

/* Likewise, unless the process is Python, which raises the error itself and can then unwind. */
void report_fault(const char *format, ...) PRINTF_LIKE(1);
