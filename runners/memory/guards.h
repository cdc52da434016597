/* Puts the guards (guards/protocol.h) into a test's process, and reads what they report. */
#pragma once

#include "base/process/environment.h"
#include "guards/protocol.h"

/*
 * `gridci _guards-install FOLDER` writes the library there, beside a link to the driver that its
 * own environment leads to, and loads it to be sure that tests can.
 */
#define GUARDS_INSTALL_COMMAND "_guards-install"
bool guards_install_main(const char *const *arguments, struct error *error);

/* `folder` is where the report goes. */
void guards_set_variables(struct arena *arena, struct environment *environment,
                          const char *installed, const char *folder, enum guard_mode mode);

/* Zeros if no process has written one. */
struct guard_report guards_read_report(const char *folder);

/* Makes room in the report for another finding. */
void guards_clear_finding(const char *folder);

/* Such as "120 allocations, but not 3 made in CUDA graphs". */
const char *guards_describe_coverage(struct arena *arena, const struct guard_report *sums);
