/* Sending cases to a kernel worker, and reading its replies. These are members of a suite_kind. */
#pragma once

#include "runners/engine/kind.h"

bool requests_start_worker(struct worker *worker, struct error *error);
const struct value *requests_make(struct worker *worker, struct arena *arena, struct job *job);
void requests_on_message(struct worker *worker, const struct value *message);
void requests_on_exit(struct worker *worker, const struct process_end *end, struct ending *ending);
