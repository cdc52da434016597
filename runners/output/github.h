/* Inside GitHub Actions: annotations, the step summary and the step's outputs. */
#pragma once

#include "runners/output/state.h"

void github_on_event(struct run *run, const struct event *event);
