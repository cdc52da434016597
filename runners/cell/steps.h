/* Runs a cell's commands other than tests. */
#pragma once

#include "base/process/child.h"
#include "runners/output/state.h"

#define STEPS_ENVIRONMENT_COMMAND "_environment"

/* The steps' processes. They are kept, as a service that one started still writes to its pipe. */
struct step_processes ARRAY_OF(struct child *);

/* Build and set-up steps may export variables; `activate` replaces the run's environment. */
enum phase { PHASE_BUILD, PHASE_SETUP, PHASE_ACTIVATE, PHASE_CHECK, PHASE_TEARDOWN };

/*
 * Runs the step, with its retries. Returns the problem for the caller to record, which has no
 * message if the step passed or the run was told to stop.
 */
struct problem steps_run(struct run *run, struct step_processes *processes, enum phase phase,
                         const struct step *step);

void steps_release(struct step_processes *processes);

/* The child that `activate` ends in: `_environment FILE` writes its variables there. */
bool steps_environment_main(const char *const *arguments, struct error *error);
